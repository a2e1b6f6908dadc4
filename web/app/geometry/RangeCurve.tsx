import { useRef } from "preact/hooks";
import type { Cloud, Outline } from "#core";
import { palette, seriesColour } from "../parts/canvas.tsx";
import { drag, placeIn } from "../parts/drag.ts";
import { useSize } from "../parts/hooks.ts";
import { axis, Plot, type PlotOptions } from "../signals/Plot.tsx";
import { turn } from "../state/edits.ts";
import { clamp } from "../state/sight.ts";

/** Fig. 1 of Vrins, Lee and Verleysen, with a mark for each source. Dragging moves the nearest mark. */
export function RangeCurve({ cloud, outline: { slabs }, names }: { cloud: Cloud; outline: Outline; names: string[] }) {
  const holder = useRef<HTMLDivElement>(null);
  const size = useSize(holder);
  const degrees = [...cloud.ranges.keys()];
  const marks = slabs.map((slab) =>
    degrees.map((angle) => (angle === Math.round(slab.degrees) ? cloud.ranges[angle] : null)),
  );
  const colours = slabs.map(({ source }) => seriesColour(source));

  function grab(start: PointerEvent) {
    const area = holder.current?.querySelector(".u-over");
    if (!area) return;
    const angle = (event: PointerEvent) => 180 * clamp(placeIn(area, event)[0], 0, 1);
    const distances = slabs.map((slab) => Math.abs(slab.degrees - angle(start)));
    const slab = distances.indexOf(Math.min(...distances));
    drag(start, (event) => turn({ slab, to: angle(event) }));
  }

  const options = (): PlotOptions => ({
    padding: [10, 16, 0, 0],
    scales: { x: { time: false } },
    axes: [
      axis({ incrs: [30, 45, 90], values: (_, angles) => angles.map((angle) => `${angle}°`) }),
      axis({ size: 36 }),
    ],
    series: [
      {},
      { stroke: palette.value.muted, width: 1.5, points: { show: false } },
      ...colours.map((fill) => ({ stroke: fill, points: { show: true, size: 13, fill } })),
    ],
  });
  const spoken = slabs.map(
    ({ source, degrees, range }) => `${names[source]} has ${range.toFixed(2)} at ${degrees.toFixed(0)} degrees`,
  );
  return (
    <div ref={holder} class="fill" onPointerDown={grab}>
      {size && (
        <Plot
          label={`Range against angle. ${spoken.join(", and ")}.`}
          data={[degrees, cloud.ranges, ...marks]}
          look={String(colours)}
          {...{ size, options }}
        />
      )}
    </div>
  );
}
