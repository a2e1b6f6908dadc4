import { useState } from "preact/hooks";
import type { Inspection, ReadOptions } from "#core";
import { Choice } from "../parts/controls.tsx";
import { useAnswer } from "../parts/hooks.ts";
import type { Work } from "../state/store.ts";
import { revise } from "../state/work.ts";

/** A wider table starts folded, as laying it out takes a noticeable time. */
const WIDEST_OPEN = 40;

/** Chooses which columns of a table, or channels of a stack or recording, are the mixtures. */
export function Columns({ work }: { work: Work }) {
  const { thread, request } = work;
  const [unfolded, setUnfolded] = useState<boolean>();
  // Files that cannot be inspected have had their refusal shown already.
  const found = useAnswer(thread, ({ desk }) => desk.inspect(request).catch(() => undefined), [
    request.files,
    request.read,
  ]);
  if (!found || (found.kind !== "table" && found.columns.length <= request.files.length)) return null;

  const used = request.read.columns ?? found.columns.filter((column) => column.used).map(({ name }) => name);
  const setRead = (read: ReadOptions) => revise(work, { read: { ...request.read, ...read } });
  const toggle = (name: string) => {
    const names = found.columns.map((column) => column.name);
    setRead({ columns: names.filter((other) => used.includes(other) !== (other === name)) });
  };
  const open = unfolded ?? found.columns.length <= WIDEST_OPEN;
  return (
    <details class="card columns" open={open} onToggle={(event) => setUnfolded(event.currentTarget.open)}>
      <summary>
        {found.kind === "table" ? "Columns" : "Channels"}
        <span>
          {used.length} of {found.columns.length} used{found.rows ? `, ${found.rows.toLocaleString("en")} rows` : ""}
        </span>
      </summary>
      {open && <Preview found={found} used={used} toggle={toggle} />}
      {found.kind === "table" && (
        <Dialect read={request.read} onChange={(read) => setRead({ ...read, columns: undefined })} />
      )}
    </details>
  );
}

function Preview({ found, used, toggle }: { found: Inspection; used: string[]; toggle(name: string): void }) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: an area that scrolls must be reachable by keyboard.
    <section class="scroller" aria-label="Preview of the file" tabIndex={0}>
      <table>
        <thead>
          <tr>
            {found.columns.map(({ number, name, selectable, reason }) => (
              <th key={number} scope="col">
                <label>
                  <input
                    type="checkbox"
                    checked={used.includes(name)}
                    disabled={!selectable}
                    onChange={() => toggle(name)}
                  />
                  {name}
                </label>
                {reason && <small>{reason}</small>}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {found.preview.map((cells, row) => (
            <tr key={row}>
              {cells.map((cell, column) => (
                <td key={column} data-unused={!used.includes(found.columns[column].name) || undefined}>
                  {cell}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}

const DIALECT: [field: keyof ReadOptions, label: string, options: [string | boolean, string][]][] = [
  [
    "separator",
    "Separator",
    [
      ["comma", "Comma"],
      ["semicolon", "Semicolon"],
      ["tab", "Tab"],
      ["space", "Spaces"],
      ["bar", "Bar"],
    ],
  ],
  [
    "decimal",
    "Decimal mark",
    [
      ["point", "Point"],
      ["comma", "Comma"],
    ],
  ],
  [
    "header",
    "First row",
    [
      [true, "Names"],
      [false, "Data"],
    ],
  ],
  [
    "channelsInRows",
    "Channels are",
    [
      [false, "Columns"],
      [true, "Rows"],
    ],
  ],
];

function Dialect({ read, onChange }: { read: ReadOptions; onChange(read: ReadOptions): void }) {
  return (
    <div class="fields">
      {DIALECT.map(([field, label, options]) => (
        <Choice<unknown>
          key={field}
          label={label}
          value={read[field]}
          options={[[undefined, "Automatic"], ...options]}
          onChange={(value) => onChange({ [field]: value })}
        />
      ))}
    </div>
  );
}
