import { useRef, useState } from "preact/hooks";
import type { Character as Found } from "#core";
import { palette, seriesColour } from "../parts/canvas.tsx";
import { short } from "../parts/controls.tsx";
import { stillness, useLatest, useSize } from "../parts/hooks.ts";
import type { Result } from "../state/store.ts";
import { axis, Plot, type PlotOptions } from "./Plot.tsx";
import uPlot from "./uplot.ts";

/** The spectrum and the histogram of one source, by which a user can tell what it is. */
export function Character({ result, source }: { result: Result; source: number }) {
  const [found, setFound] = useState<Found>();
  // This reads every sample, so during a drag it gives way to the traces.
  const examine = async (stale: () => boolean) =>
    (await stillness(stale)) && setFound(await result.thread.call(({ desk }) => desk.character(source)));
  useLatest(examine, [result.thread, result.model, source]);
  const { name } = result.model.sources[source];
  const [colour, unit] = [seriesColour(source), result.rate ? "Hz" : "cycles a sample"];
  const [spectrum, histogram] = [found?.spectrum, found?.histogram];

  const markBounds = (plot: uPlot) => {
    const { ctx, bbox } = plot;
    ctx.save();
    Object.assign(ctx, { strokeStyle: palette.value.ink, lineWidth: uPlot.pxRatio });
    ctx.setLineDash([4 * uPlot.pxRatio, 3 * uPlot.pxRatio]);
    ctx.beginPath();
    for (const bound of histogram?.bounds ?? []) {
      ctx.moveTo(plot.valToPos(bound, "x", true), bbox.top);
      ctx.lineTo(plot.valToPos(bound, "x", true), bbox.top + bbox.height);
    }
    ctx.stroke();
    ctx.restore();
  };

  return (
    <div class="character">
      <Chart
        title={`Spectrum of ${name}`}
        note={spectrum && `dB against ${unit}; strongest at ${short(spectrum.peak)}`}
        data={spectrum && [spectrum.frequencies, spectrum.decibels]}
        look={colour}
        options={() => ({
          scales: { x: { time: false } },
          axes: [axis(), axis({ size: 36 })],
          series: [{}, { stroke: colour, width: 1.25, points: { show: false } }],
        })}
      />
      <Chart
        title={`Histogram of ${name}`}
        note={histogram && `estimated bounds ${histogram.bounds.map((bound) => short(bound)).join(" and ")}`}
        data={histogram && [histogram.centres, histogram.counts]}
        look={`${colour} ${histogram?.bounds}`}
        options={() => ({
          scales: { x: { time: false }, y: { range: (_, __, most) => [0, 1.05 * most] } },
          axes: [axis({ grid: { show: false } }), { show: false }],
          series: [{}, { fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.9] }) }],
          hooks: { draw: [markBounds] },
        })}
      />
    </div>
  );
}

interface ChartProps {
  title: string;
  note?: string;
  data?: uPlot.AlignedData;
  look: string;
  options(): PlotOptions;
}

function Chart({ title, note, data, ...rest }: ChartProps) {
  const holder = useRef<HTMLDivElement>(null);
  const size = useSize(holder);
  return (
    <figure>
      <figcaption>
        <strong>{title}</strong> {note}
      </figcaption>
      <div ref={holder} class="chart">
        {data && size && <Plot label={`${title}: ${note}`} {...{ data, size }} {...rest} />}
      </div>
    </figure>
  );
}
