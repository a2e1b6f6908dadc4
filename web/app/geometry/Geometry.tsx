import "./geometry.css";
import { useState } from "preact/hooks";
import type { Cloud } from "#core";
import { Choice, Segments } from "../parts/controls.tsx";
import { useAnswer } from "../parts/hooks.ts";
import { SourceStrip } from "../result/SourceStrip.tsx";
import type { Result } from "../state/store.ts";
import { Parallelogram } from "./Parallelogram.tsx";
import { RangeCurve } from "./RangeCurve.tsx";
import { Replay } from "./Replay.tsx";

export function Geometry({ result }: { result: Result }) {
  const { thread, model, original } = result;
  const [pair, setPair] = useState([0, 1]);
  const [white, setWhite] = useState(false);
  const count = model.sources.length;
  const sources = pair.every((source) => source < count) ? pair : [0, 1].slice(0, count);

  const cloud = useAnswer<Cloud | Error>(
    thread,
    ({ desk }) => desk.cloud(sources, white).catch((error) => (error.kind ? error : Promise.reject(error))),
    [original, white, String(sources)],
  );
  const outline = useAnswer(thread, ({ desk }) => desk.outline(), [cloud, model]);
  if (cloud instanceof Error) return <p class="card">{cloud.message}</p>;

  const names = model.sources.map(({ name }) => name);
  const axes = white ? ["whitened 1", "whitened 2"] : cloud?.inputs.map((input) => model.channels[input]);
  const choose = (slab: number, source: number) =>
    setPair(sources.includes(source) ? sources.toReversed() : sources.with(slab, source));

  return (
    <div class="geometry">
      <section class="card">
        <div class="toolbar">
          <h2>The cloud and its parallelogram</h2>
          <Segments
            label="Axes"
            value={white}
            options={[
              [false, "Inputs"],
              [true, "Whitened"],
            ]}
            onChange={setWhite}
          />
        </div>
        <div class="scatter">{cloud && outline && axes && <Parallelogram {...{ cloud, outline, names, axes }} />}</div>
        <p class="hint">
          Each dot is one {result.kind === "pictures" ? "pixel" : "moment"}, placed by its value in two inputs
          {count > 2 && ", with the other sources taken out"}. Bounded sources fill a box, and mixing shears it. Drag a
          side, or use the arrow keys on it.
        </p>
        {count > 2 && (
          <div class="fields">
            {sources.map((source, slab) => (
              <Choice
                key={slab}
                label={slab ? "Second pair of sides" : "First pair of sides"}
                value={source}
                options={[...names.entries()]}
                onChange={(next) => choose(slab, next)}
              />
            ))}
          </div>
        )}
      </section>
      <div>
        <SourceStrip result={result} sources={sources} />
        <section class="card">
          <h2>Range against angle</h2>
          <div class="curve">{cloud && outline && <RangeCurve {...{ cloud, outline, names }} />}</div>
          <p class="hint">
            The width of the cloud in every direction, at equal variance. It dips sharply where a direction holds one
            bounded source alone.
            {original.estimator === "edges" &&
              " These pictures were fitted on their edges, so the sides may lie off the dips."}
            {outline && outline.slabs.length > 1 && ` The parallelogram’s area is ${outline.area.toFixed(2)}.`}
          </p>
          {result.steps.length > 0 && <Replay key={original} result={result} />}
        </section>
      </div>
    </div>
  );
}
