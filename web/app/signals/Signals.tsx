import { useEffect, useRef, useState } from "preact/hooks";
import type { Layer } from "#core";
import { Tool } from "../parts/controls.tsx";
import { useSize } from "../parts/hooks.ts";
import { Pane } from "../parts/Pane.tsx";
import { Columns } from "../result/Columns.tsx";
import { FileList } from "../result/FileList.tsx";
import { inputLabel, inputsTitle, sourceLabel } from "../result/labels.ts";
import { SourceBar } from "../result/SourceBar.tsx";
import { Toolbar } from "../result/Toolbar.tsx";
import { embedded } from "../state/route.ts";
import type { Result, Work } from "../state/store.ts";
import { Character } from "./Character.tsx";
import { PlayButton, Playhead, silence } from "./Player.tsx";
import { axis, Plot, type PlotOptions } from "./Plot.tsx";
import { spanInSight, TracePlot } from "./TracePlot.tsx";

/** Rows added at a time. Laying out hundreds at once would hold up the page. */
const ROWS_AT_ONCE = 12;

export function Signals({ result, work }: { result: Result; work: Work }) {
  const { model, removed } = result;
  const [wanted, setExamined] = useState(embedded ? undefined : 0);
  const examined = wanted === undefined ? undefined : Math.min(wanted, model.sources.length - 1);
  const [rows, setRows] = useState(ROWS_AT_ONCE);
  useEffect(() => {
    if (rows < model.channels.length) setRows(rows + ROWS_AT_ONCE);
  }, [rows, model.channels.length]);
  // What is playing was made before the edit.
  useEffect(() => silence, [model]);
  const long = model.sources.length > ROWS_AT_ONCE / 2;
  const character = examined !== undefined && <Character result={result} source={examined} />;

  return (
    <>
      <Toolbar work={work} part="time span" />
      <div class="card stack" data-few={model.sources.length <= 2 || undefined}>
        {model.sources.slice(0, rows).map((_, source) => {
          const [layer, which] = [{ kind: "source", source }, `source ${source + 1}`] as const;
          const examine = () => setExamined(examined === source ? undefined : source);
          return (
            <div key={source} class="lane" data-removed={removed.includes(source) || undefined}>
              <SourceBar result={result} source={source}>
                <PlayButton result={result} layer={layer} name={which} />
                <Tool
                  icon="spectrum"
                  label={`Show the spectrum and histogram of ${which}`}
                  pressed={examined === source}
                  onClick={examine}
                />
              </SourceBar>
              <Track result={result} layers={[layer]} label={sourceLabel(result, source)} />
              {long && examined === source && character}
            </div>
          );
        })}
        <TimeAxis result={result} />
        {!long && character}
      </div>
      <div class="toolbar">
        <h2>{inputsTitle(result)}</h2>
        {removed.length > 0 && (
          <p class="key">
            <span>before</span> <span>after</span>
          </p>
        )}
        {!embedded && <FileList work={work} />}
      </div>
      <div class="card stack inputs">
        {model.channels.slice(0, rows).map((name, input) => {
          const layers: Layer[] = [{ kind: "input", input }];
          if (removed.length) layers.push({ kind: "rebuilt", input, removed });
          return (
            <div key={input} class="lane">
              <div class="bar">
                <span class="caption" title={name}>
                  {name}
                </span>
                <PlayButton result={result} layer={layers[layers.length - 1]} name={`input ${input + 1}`} />
              </div>
              <Track result={result} layers={layers} label={inputLabel(result, input)} />
            </div>
          );
        })}
        <TimeAxis result={result} />
      </div>
      {!embedded && <Columns work={work} />}
    </>
  );
}

function Track({ result, layers, label }: { result: Result; layers: Layer[]; label: string }) {
  return (
    <Pane label={label} flat>
      <TracePlot {...{ result, layers, label }} />
      <Playhead layer={layers[layers.length - 1]} />
    </Pane>
  );
}

function TimeAxis({ result }: { result: Result }) {
  const holder = useRef<HTMLDivElement>(null);
  const [size, span] = [useSize(holder), spanInSight(result)];
  // Labels get longer as the span gets narrower beside its distance from zero.
  const space = (_: unknown, __: number, from: number, to: number) =>
    64 + 8 * Math.log10(1 + Math.abs(to) / (to - from));
  const options = (): PlotOptions => ({
    padding: [0, 12, 0, 12],
    scales: { x: { time: false } },
    axes: [axis({ space, size: 24, grid: { show: false } }), { show: false }],
    series: [{}, { show: false }],
  });
  return (
    <div class="lane time" aria-hidden="true">
      <span class="caption">{result.axis}</span>
      <div ref={holder}>{size && <Plot {...{ size, span, options }} data={[span, [0, 1]]} />}</div>
    </div>
  );
}
