import { useId } from "preact/hooks";
import type { Model, Options } from "#core";
import { Button, Choice, Entry, Tool } from "../parts/controls.tsx";
import { pickFiles } from "../state/saving.ts";
import type { Result, Work } from "../state/store.ts";
import { revise } from "../state/work.ts";

interface Setting {
  name: keyof Options;
  label: string;
  /** With none, it is a number. */
  choices?: [unknown, string][];
  only?: "pictures" | "signals";
  methods?: Options["method"][];
  /** What was chosen when the setting was left alone. */
  found?(model: Model): unknown;
}

const SETTINGS: Setting[] = [
  {
    name: "method",
    label: "Method",
    choices: [
      ["range", "Minimum range"],
      ["avosica", "AVOSICA, as in the paper"],
    ],
  },
  {
    name: "estimator",
    label: "Estimator",
    methods: [undefined],
    choices: [
      ["range", "Range"],
      ["learned", "Learned weights"],
      ["edges", "Edges"],
    ],
    found: (model) => model.estimator,
  },
  { name: "sources", label: "Number of sources", found: (model) => model.sources.length },
  { name: "m", label: "Samples at each end (m)", found: (model) => model.m },
  {
    name: "tone",
    label: "Tone response",
    only: "pictures",
    choices: [
      ["stored", "Stored values"],
      ["linear", "Linear light"],
      ["density", "Optical density"],
    ],
    found: (model) => model.tone,
  },
  {
    name: "align",
    label: "Alignment",
    only: "pictures",
    choices: [
      ["off", "Off"],
      ["direct", "Never mirror"],
      ["mirrored", "Mirror the later pictures"],
    ],
  },
  {
    name: "tinted",
    label: "Matrix for each colour",
    only: "pictures",
    choices: [
      [true, "Yes"],
      [false, "No"],
    ],
    found: (model) => Boolean(model.planes),
  },
  { name: "block", label: "Block size in pixels", only: "pictures", methods: [undefined] },
  {
    name: "highpass",
    label: "Drift window (0 is off)",
    only: "signals",
    found: (model) => model.highpass?.window ?? 0,
  },
  { name: "coverage", label: "Coverage, to set m", methods: ["range", "avosica"] },
  { name: "confidence", label: "Confidence, to set m", methods: ["range", "avosica"] },
  { name: "beta", label: "Step shrinkage (beta)", methods: ["avosica"], found: () => 0.75 },
  { name: "tau", label: "Sweeps (tau)", methods: ["avosica"], found: () => 50 },
];

export function Settings({ result, work }: { result: Result; work: Work }) {
  const { options, read, recipe } = work.request;
  const kind = result.kind === "pictures" ? "pictures" : "signals";
  const suits = ({ method }: Options, { only = kind, methods }: Setting) =>
    only === kind && (methods?.includes(method) ?? true);
  const set = (name: keyof Options, value: unknown) => {
    const next: Options = { ...options, [name]: value };
    for (const setting of SETTINGS) if (!suits(next, setting)) delete next[setting.name];
    // Alignment is the one thing that a saved model leaves open.
    revise(work, { options: next, recipe: name === "align" ? recipe : undefined });
  };
  const changed = SETTINGS.filter(({ name }) => options[name] !== undefined).length;

  const control = ({ name, label, choices, found }: Setting) => {
    const [value, automatic] = [options[name], options[name] === undefined ? found?.(result.original) : undefined];
    const text = choices?.find(([choice]) => choice === automatic)?.[1].toLowerCase() ?? automatic;
    const unset = text == null ? "Automatic" : `Auto: ${text}`;
    const onChange = (next: unknown) => set(name, next);
    if (!choices) return <Amount key={name} {...{ label, unset, onChange }} value={value as number | undefined} />;
    const offered = choices.filter(([choice]) => choice !== "edges" || kind === "pictures");
    return <Choice key={name} {...{ label, value, onChange }} options={[[undefined, unset], ...offered]} />;
  };

  return (
    <details class="card">
      <summary>
        Settings <span>{recipe ? "saved model" : changed ? `${changed} changed` : "all automatic"}</span>
      </summary>
      <div class="fields">
        {SETTINGS.filter((setting) => suits(options, setting)).map(control)}
        {kind === "pictures" && (
          <Choice
            label="The mixtures are"
            value={read.colourPlanes ?? false}
            options={[
              [false, "Automatic"],
              [true, "Colour planes"],
            ]}
            onChange={(colourPlanes) => revise(work, { read: { colourPlanes } })}
          />
        )}
      </div>
      <div class="row">
        <Button onClick={() => pickFiles(([file]) => revise(work, { recipe: file }), false)}>
          Use a saved model or mixing matrix
        </Button>
        {changed > 0 && (
          <Button icon="reset" onClick={() => revise(work, { options: { region: options.region } })}>
            All automatic
          </Button>
        )}
        {recipe && (
          <ul class="files">
            <li>
              <span>{recipe.name}</span>
              <Tool
                icon="close"
                label="Fit afresh, without the model"
                onClick={() => revise(work, { recipe: undefined })}
              />
            </li>
          </ul>
        )}
      </div>
    </details>
  );
}

interface AmountProps {
  label: string;
  value?: number;
  unset: string;
  onChange(value?: number): void;
}

function Amount({ label, value, unset, onChange }: AmountProps) {
  const id = useId();
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <Entry
        id={id}
        type="number"
        min="0"
        step="any"
        placeholder={unset}
        text={String(value ?? "")}
        onCommit={(text) => onChange(text ? Number(text) : undefined)}
      />
    </div>
  );
}
