import { useRef } from "preact/hooks";
import type { Cloud, Outline } from "#core";
import { palette, Sketch, seriesColour } from "../parts/canvas.tsx";
import { drag, placeIn } from "../parts/drag.ts";
import type { Size } from "../parts/hooks.ts";
import { turn } from "../state/edits.ts";

/** Degrees for each key. With Shift, a tenth as many. */
const KEY_STEPS: Record<string, number> = {
  ArrowRight: 1,
  ArrowUp: 1,
  ArrowLeft: -1,
  ArrowDown: -1,
  PageUp: 10,
  PageDown: -10,
};
/** Where the grips sit along a side. Being off its middle shows that it turns, and does not slide. */
const GRIPS = [0.25, 0.75];

interface ParallelogramProps {
  cloud: Cloud;
  outline: Outline;
  names: string[];
  axes: string[];
}

export function Parallelogram({ cloud, outline: { slabs }, names, axes }: ParallelogramProps) {
  const plot = useRef<SVGSVGElement>(null);

  // A side swings about whichever of its ends is further from the hand.
  function grab(start: PointerEvent, slab: number, ends: [number, number][]) {
    const from = ([x, y]: number[], event: PointerEvent): [number, number] => {
      const [across, down] = placeIn(plot.current as Element, event);
      return [2 * across - 1 - x, 1 - 2 * down - y];
    };
    const [pivot] = ends.toSorted((a, b) => Math.hypot(...from(b, start)) - Math.hypot(...from(a, start)));
    drag(start, (event) => turn({ slab, along: from(pivot, event) }));
  }

  function nudge(event: KeyboardEvent, slab: number) {
    if (!KEY_STEPS[event.key]) return;
    event.preventDefault();
    turn({ slab, by: KEY_STEPS[event.key] / (event.shiftKey ? 10 : 1) });
  }

  const paint = (context: CanvasRenderingContext2D, { width, height }: Size) => {
    Object.assign(context, { fillStyle: palette.value.ink, globalAlpha: 0.3 });
    for (let at = 0; at < cloud.points.length; at += 2) {
      context.fillRect(
        (width * (1 + cloud.points[at])) / 2 - 0.9,
        (height * (1 - cloud.points[at + 1])) / 2 - 0.9,
        1.8,
        1.8,
      );
    }
  };

  return (
    <>
      <Sketch label={`Scatter plot of ${axes[1]} against ${axes[0]}`} paint={paint} inputs={[cloud]} />
      <span class="across">{axes[0]} →</span>
      <span class="up">{axes[1]} →</span>
      {/* biome-ignore lint/a11y/noSvgWithoutTitle: it only holds the sliders, which have names of their own. */}
      <svg ref={plot} class="fill" viewBox="-1 -1 2 2">
        {slabs.map(({ source, degrees, range, sides }, slab) => (
          <g
            key={slab}
            class="slab"
            style={{ color: seriesColour(source) }}
            transform="scale(1 -1)"
            role="slider"
            tabindex={0}
            aria-label={`Sides of ${names[source]}`}
            aria-valuemin={0}
            aria-valuemax={180}
            aria-valuenow={Number(degrees.toFixed(1))}
            aria-valuetext={`${degrees.toFixed(1)} degrees, range ${range.toFixed(2)}`}
            onKeyDown={(event) => nudge(event, slab)}
          >
            {sides.map((ends, side) => {
              const [[x1, y1], [x2, y2]] = ends;
              return (
                <g key={side} onPointerDown={(event) => grab(event, slab, ends)}>
                  <line class="reach" {...{ x1, y1, x2, y2 }} />
                  <line {...{ x1, y1, x2, y2 }} />
                  {GRIPS.map((along) => (
                    <circle key={along} cx={x1 + along * (x2 - x1)} cy={y1 + along * (y2 - y1)} r="0.026" />
                  ))}
                </g>
              );
            })}
          </g>
        ))}
      </svg>
    </>
  );
}
