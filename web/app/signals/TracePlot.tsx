import "./signals.css";
import { useRef } from "preact/hooks";
import type uPlot from "uplot";
import type { Layer } from "#core";
import { palette, seriesColour } from "../parts/canvas.tsx";
import { short } from "../parts/controls.tsx";
import { useAnswer, useSize } from "../parts/hooks.ts";
import { visible } from "../state/sight.ts";
import { type Result, sight } from "../state/store.ts";
import { Plot, type PlotOptions } from "./Plot.tsx";

interface TracePlotProps {
  result: Result;
  /** The last is the subject, and any before it lie faintly behind. */
  layers: Layer[];
  label?: string;
}

/** The times at the two edges of every trace. */
export function spanInSight({ extent: [first, last] }: Result): [number, number] {
  const { left, right } = visible(sight.value);
  return [first + left * (last - first), first + right * (last - first)];
}

export function TracePlot({ result, layers, label }: TracePlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  const size = useSize(holder);
  const subject = layers[layers.length - 1];
  const span = spanInSight(result);

  const drawn = useAnswer(
    result.thread,
    async ({ desk }) => {
      if (!size) return undefined;
      const { times, lines, dense } = await desk.trace(layers, ...span, Math.round(size.width * size.density));
      return { data: [times, ...lines] as uPlot.AlignedData, dense, span, layers };
    },
    [subject.kind === "input" ? result.original : result.model, JSON.stringify(layers), size, ...span],
  );

  // A line wider than one device pixel is many times slower to draw, and in a dense trace looks no different.
  const width = drawn?.dense ? 1 / devicePixelRatio : 1.5;
  const colour = (layer: Layer, index: number, all: Layer[]) => {
    if (layer.kind === "source") return seriesColour(layer.source);
    return index < all.length - 1 ? palette.value.faint : all.length > 1 ? palette.value.ink : palette.value.muted;
  };
  const showRange = ({ scales: { y } }: uPlot) => {
    Object.assign(holder.current?.dataset ?? {}, { low: short(y.min ?? 0), high: short(y.max ?? 0) });
  };
  const colours = drawn?.layers.map(colour) ?? [];
  const options = (): PlotOptions => ({
    padding: [5, 0, 5, 0],
    pxAlign: false,
    axes: [{ show: false }, { show: false }],
    scales: { x: { time: false }, y: { range: (_, low, high) => (high > low ? [low, high] : [low - 1, low + 1]) } },
    series: [{}, ...colours.map((stroke) => ({ stroke, width, points: { show: false } }))],
    hooks: { draw: [showRange] },
  });

  return (
    <div ref={holder} class="fill trace">
      {drawn && size && (
        <Plot {...{ label, size, options }} data={drawn.data} span={drawn.span} look={`${width} ${colours}`} />
      )}
    </div>
  );
}
