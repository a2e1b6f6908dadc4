import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import type { Layer } from "#core";
import { Tool } from "../parts/controls.tsx";
import { useLaterFrame, useSize, useWanted } from "../parts/hooks.ts";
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

/** With more sources than this, the spectrum goes under its own trace, as the foot of the stack is out of sight. */
const SHORT_STACK = 6;

export function Signals({ result, work }: { result: Result; work: Work }) {
  const { model, removed } = result;
  const [wanted, setExamined] = useState(embedded ? undefined : 0);
  const examined = wanted === undefined ? undefined : Math.min(wanted, model.sources.length - 1);
  const ready = useLaterFrame();
  // What is playing was made before the edit.
  useEffect(() => silence, [model]);
  const long = model.sources.length > SHORT_STACK;
  const character = examined !== undefined && <Character result={result} source={examined} />;

  return (
    <>
      <Toolbar work={work} part="time span" />
      <div class="card stack" data-few={model.sources.length <= 2 || undefined}>
        {model.sources.map((_, source) => {
          const [layer, which] = [{ kind: "source", source }, `source ${source + 1}`] as const;
          const examine = () => setExamined(examined === source ? undefined : source);
          return (
            <Lane key={source} index={source} faded={removed.includes(source)}>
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
            </Lane>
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
        {ready &&
          model.channels.map((name, input) => {
            const layers: Layer[] = [{ kind: "input", input }];
            if (removed.length) layers.push({ kind: "rebuilt", input, removed });
            return (
              <Lane key={input} index={input}>
                <div class="bar">
                  <span class="caption" title={name}>
                    {name}
                  </span>
                  <PlayButton result={result} layer={layers[layers.length - 1]} name={`input ${input + 1}`} />
                </div>
                <Track result={result} layers={layers} label={inputLabel(result, input)} />
              </Lane>
            );
          })}
        <TimeAxis result={result} />
      </div>
      {!embedded && <Columns work={work} />}
    </>
  );
}

/** A row of a stack. Far from the window it is left empty, so hundreds of channels cost little more than a dozen. */
function Lane({ index, faded, children }: { index: number; faded?: boolean; children: ComponentChildren }) {
  const lane = useRef<HTMLDivElement>(null);
  const wanted = useWanted(lane, index);
  return (
    <div ref={lane} class="lane" data-removed={faded || undefined}>
      {wanted && children}
    </div>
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
