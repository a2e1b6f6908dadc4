import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { Button, Choice, Entry, Segments, Slider } from "../parts/controls.tsx";
import { edit } from "../state/edits.ts";
import { copy } from "../state/saving.ts";
import type { Result } from "../state/store.ts";
import { report } from "../state/tasks.ts";
import { type Cell, HeatMap, largest } from "./HeatMap.tsx";
import { SourceStrip } from "./SourceStrip.tsx";

type Side = "unmixing" | "mixing";

const CAPTIONS: Record<Side, string> = {
  unmixing: "Each row is a source: how much of each input to take.",
  mixing: "Each column is a source: how much it adds to each input.",
};

/** A larger matrix is offered for the clipboard only. */
const MOST_TABLE_CELLS = 1024;

export function Matrices({ result }: { result: Result }) {
  const [side, setSide] = useState<Side>("unmixing");
  const [[wantedRow, wantedColumn], setCell] = useState<Cell>([0, 1]);
  const { model, original } = result;
  const sources = model.sources.map(({ name }) => name);
  const [rows, columns] = side === "unmixing" ? [sources, model.channels] : [model.channels, sources];
  const [row, column] = [Math.min(wantedRow, rows.length - 1), Math.min(wantedColumn, columns.length - 1)];
  const [matrix, title] = [model[side], side === "unmixing" ? "Unmixing matrix" : "Mixing matrix"];

  const set = ([row, column]: Cell, value: number) => {
    const method = side === "unmixing" ? "setUnmixing" : "setMixing";
    edit(
      ({ model }) => [method, model[side].with(row, model[side][row].with(column, value))],
      `${side}${[row, column]}`,
    );
  };
  // A source's weights set the scale on which any one of them is worth changing.
  const reach = ([row, column]: Cell) =>
    largest(side === "unmixing" ? original.unmixing[row] : original.mixing.map((weights) => weights[column]));
  const [value, centre, span] = [matrix[row][column], original[side][row][column], reach([row, column])];
  const numbered = (names: string[]) => names.map((name, index): [number, string] => [index, name]);

  return (
    <section class="card matrices">
      <h2 class="unseen">Matrices</h2>
      <Segments<Side>
        label="Matrix"
        value={side}
        options={[
          ["unmixing", "Unmixing"],
          ["mixing", "Mixing"],
        ]}
        onChange={setSide}
      />
      <HeatMap {...{ title, matrix, rows, columns, reach }} cell={[row, column]} onSelect={setCell} onDrag={set} />
      <p class="hint">
        {CAPTIONS[side]} Drag a number sideways to change it.
        {model.planes && " Each colour has its own matrix now, and an edit gives them all this one."}
      </p>
      <Fold title="Edit a weight">
        <SourceStrip result={result} sources={[side === "unmixing" ? row : column]} echo />
        <div class="fields">
          <Choice label="Row" value={row} options={numbered(rows)} onChange={(next) => setCell([next, column])} />
          <Choice label="Column" value={column} options={numbered(columns)} onChange={(next) => setCell([row, next])} />
          <div class="field">
            <label for="weight">Weight</label>
            <Entry
              id="weight"
              type="number"
              step="any"
              text={String(Number(value.toPrecision(5)))}
              onCommit={(text) => text && set([row, column], Number(text))}
            />
          </div>
          <Slider
            label="Adjust"
            value={value}
            range={[centre - span, centre + span, span / 200]}
            onInput={(next) => set([row, column], next)}
          />
        </div>
      </Fold>
      <Fold title="Table to copy">
        {rows.length * columns.length <= MOST_TABLE_CELLS && <Table {...{ title, matrix, rows, columns }} />}
        <Button onClick={() => copyMatrix(result, side, title)}>Copy for a spreadsheet</Button>
      </Fold>
    </section>
  );
}

function copyMatrix({ thread }: Result, kind: Side, title: string): void {
  thread
    .call(({ desk }) => desk.tabSeparated({ kind }))
    .then((text) => copy(text, `The ${title.toLowerCase()}`), report);
}

/** Its contents are made only while it is open. */
function Fold({ title, children }: { title: string; children: ComponentChildren }) {
  const [open, setOpen] = useState(false);
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>{title}</summary>
      {open && children}
    </details>
  );
}

function Table({
  title,
  matrix,
  rows,
  columns,
}: {
  title: string;
  matrix: number[][];
  rows: string[];
  columns: string[];
}) {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: an area that scrolls must be reachable by keyboard.
    <section class="scroller" aria-label={`Table of the ${title.toLowerCase()}`} tabIndex={0}>
      <table>
        <thead>
          <tr>
            <td />
            {columns.map((name) => (
              <th key={name} scope="col">
                {name}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {matrix.map((weights, row) => (
            <tr key={rows[row]}>
              <th scope="row">{rows[row]}</th>
              {weights.map((weight, column) => (
                <td key={columns[column]}>{Number(weight.toPrecision(6))}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </section>
  );
}
