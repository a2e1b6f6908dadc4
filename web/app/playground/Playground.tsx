import "./playground.css";
import { useEffect, useState } from "preact/hooks";
import type { Method, Setup } from "#core";
import { palette, Sketch, Still, seriesColour } from "../parts/canvas.tsx";
import { Button } from "../parts/controls.tsx";
import type { Size } from "../parts/hooks.ts";
import { HEADLINES } from "../result/Verdict.tsx";
import { address, embedded, go, query, view } from "../state/route.ts";
import { copy, download } from "../state/saving.ts";
import { report } from "../state/tasks.ts";
import { Thread } from "../state/thread.ts";
import { openFiles } from "../state/work.ts";
import type { Outcome, Tile } from "../worker/trials.ts";
import { Controls } from "./Controls.tsx";
import { PRESETS, placeOf, setupOf } from "./setup.ts";
import { METHODS, useTrial } from "./useTrial.ts";

const ABOUT: Record<Method, string> = {
  avosica: "The paper’s algorithm: one source at a time.",
  range: "All ranges at once, free of right angles.",
  auto: "The default: whichever fit suits the data.",
};

/** Decibels that fill a score's bar. Past this, no eye or ear finds the leak. */
const FULL_SCORE = 60;
/** Milliseconds before the address follows a slider, since browsers limit how often it may change. */
const ADDRESS_DELAY = 200;

export function Playground() {
  const [setup, setSetup] = useState(() => setupOf(query.value));
  const [ownPictures, setOwnPictures] = useState<File[]>();
  const { refusal, mixed, outcomes } = useTrial(setup, ownPictures);
  const link = (of: Setup) => address(placeOf(of), false);

  useEffect(() => {
    const timer = setTimeout(() => view.value === "playground" && go(placeOf(setup), { replace: true }), ADDRESS_DELAY);
    return () => clearTimeout(timer);
  }, [setup]);
  useEffect(() => {
    if (view.value === "playground" && link(setupOf(query.value)) !== link(setup)) setSetup(setupOf(query.value));
  }, [query.value]);

  const shuffle = () =>
    Thread.once((calls) => calls.shuffled(setup), new AbortController().signal).then(setSetup, report);
  const isPrivate = Boolean(ownPictures) && setup.shapes.length === 0;
  const preset = PRESETS.find(([, other]) => link(other) === link(setup));

  return (
    <div class="playground">
      <div class="titles">
        <div>
          <h1>Playground</h1>
          <p>{preset?.[2] ?? "Mix sources that you know, make trouble, and see which method gets them back."}</p>
        </div>
        <fieldset class="row" aria-label="Examples">
          {PRESETS.map(([title, other]) => (
            <Button key={title} aria-pressed={other === preset?.[1]} onClick={() => setSetup(other)}>
              {title}
            </Button>
          ))}
        </fieldset>
      </div>
      <div class="board">
        {refusal && (
          <p class="toast" data-tone="problem" role="alert">
            {refusal}
          </p>
        )}
        <section class="card known">
          <h2>True sources</h2>
          <Tiles tiles={mixed?.truth} label={(at) => `True source ${at + 1}`} />
        </section>
        <section class="card known">
          <h2>Mixtures</h2>
          <Tiles tiles={mixed?.mixtures} label={(at) => `Mixture ${"ABCD"[at]}`} plain />
        </section>
        {METHODS.map((method) => (
          <section
            key={method}
            class="card method"
            aria-label={method}
            aria-busy={!refusal && outcomes[method]?.of !== setup}
          >
            <h2>{method}</h2>
            <p class="hint">{ABOUT[method]}</p>
            <Scored method={method} {...outcomes[method]} />
          </section>
        ))}
      </div>
      <Controls {...{ setup, ownPictures }} onChange={setSetup} onPictures={setOwnPictures} onShuffle={shuffle} />
      <div class="actions">
        <p class="hint">
          The score is how far each source stands above what is left of the others. 6 dB more is half the error.
          {isPrivate && " Your pictures stay on this device, so no link can reproduce this."}
        </p>
        <div class="row">
          <Button
            icon="link"
            disabled={isPrivate}
            onClick={() => copy(new URL(link(setup), location.href).href, "The link")}
          >
            Copy link
          </Button>
          <Button icon="save" disabled={!mixed} onClick={() => mixed?.files.forEach(download)}>
            Download the mixtures
          </Button>
          {!embedded && (
            <Button disabled={!mixed} onClick={() => openFiles(mixed?.files ?? [])}>
              Open them as files
            </Button>
          )}
        </div>
      </div>
    </div>
  );
}

function Scored({ method, outcome, refusal }: { method: Method; outcome?: Outcome; refusal?: string }) {
  if (!outcome) return <p>{refusal}</p>;
  const { tiles, score, verdict } = outcome;
  return (
    <>
      <p class="score">
        <strong>{score.sir > 2 * FULL_SCORE ? `over ${2 * FULL_SCORE}` : score.sir.toFixed(1)} dB</strong>
        <span title="The paper’s performance index. 0 is perfect.">PI {score.index.toFixed(3)}</span>
        <i style={{ "--share": `${(100 * Math.max(0, score.sir)) / FULL_SCORE}%` }} />
      </p>
      <Tiles tiles={tiles} label={(at) => `Source ${at + 1}, by ${method}`} />
      <p class="hint" title={verdict.reasons.join(" ")}>
        Its own verdict: {HEADLINES[verdict.level].toLowerCase()}.
      </p>
    </>
  );
}

function Tiles({ tiles, label, plain }: { tiles?: Tile[]; label(index: number): string; plain?: boolean }) {
  const paint =
    (line: number[], index: number) =>
    (context: CanvasRenderingContext2D, { width, height }: Size) => {
      const [low, high] = [Math.min(...line), Math.max(...line)];
      Object.assign(context, {
        strokeStyle: plain ? palette.value.muted : seriesColour(index),
        lineWidth: 1.25,
        lineJoin: "round",
      });
      for (const [at, value] of line.entries())
        context.lineTo((width * at) / (line.length - 1), 2 + ((height - 4) * (high - value)) / (high - low));
      context.stroke();
    };
  return (
    <div class="tiles">
      {tiles?.map((tile, index) =>
        tile instanceof ImageData ? (
          <Still key={index} image={tile} label={label(index)} />
        ) : (
          <div key={index}>
            <Sketch label={label(index)} paint={paint(tile, index)} inputs={[tile]} />
          </div>
        ),
      )}
    </div>
  );
}
