import { useLayoutEffect, useRef } from "preact/hooks";
import { palette } from "../parts/canvas.tsx";
import type { Size } from "../parts/hooks.ts";
import uPlot from "./uplot.ts";

export type PlotOptions = Omit<uPlot.Options, "width" | "height">;

interface PlotProps {
  label?: string;
  size: Size;
  data: uPlot.AlignedData;
  /** Called when the plot is made, which is again whenever the theme or `look` changes. */
  options(): PlotOptions;
  look?: string;
  /** The ends of the horizontal axis. With none, they follow the data. */
  span?: [number, number];
}

export function Plot({ label, size: { width, height }, data, options, look, span }: PlotProps) {
  const holder = useRef<HTMLDivElement>(null);
  const plot = useRef<uPlot>(null);
  const theme = palette.value;

  useLayoutEffect(() => {
    const fixed = {
      width,
      height,
      legend: { show: false },
      cursor: { show: false },
      select: { show: false, left: 0, top: 0, width: 0, height: 0 },
    };
    const made = new uPlot({ ...fixed, ...options() }, data, holder.current as HTMLElement);
    plot.current = made;
    return () => made.destroy();
  }, [theme, look]);

  useLayoutEffect(() => {
    const made = plot.current;
    made?.batch(() => {
      if (made.width !== width || made.height !== height) made.setSize({ width, height });
      made.setData(data);
      if (span) made.setScale("x", { min: span[0], max: span[1] });
    });
    if (made && label) Object.assign(made.ctx.canvas, { role: "img", ariaLabel: label });
  }, [theme, look, data, width, height, label, ...(span ?? [])]);

  return <div ref={holder} class="plot" />;
}

export function axis(options: uPlot.Axis = {}): uPlot.Axis {
  const { muted, line, font } = palette.value;
  return {
    stroke: muted,
    font: `11.5px ${font}`,
    size: 26,
    gap: 3,
    grid: { stroke: line, width: 1 },
    ticks: { stroke: line, width: 1, size: 4 },
    // The default keeps three decimals, which makes every microsecond 0.
    values: (_, marks) => marks.map((mark) => String(Number(mark.toPrecision(14))).replace(/^-/, "−")),
    ...options,
  };
}
