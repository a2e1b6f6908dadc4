import { useRef, useState } from "preact/hooks";
import type { Layer, Viewport } from "#core";
import { named, put } from "../parts/canvas.tsx";
import { stillness, useLatest, useSize, useWanted } from "../parts/hooks.ts";
import { visible } from "../state/sight.ts";
import { frame, type Result, sight } from "../state/store.ts";

/** While things move, a picture is drawn with no more pixels than this, so that every pane keeps up with the hand. */
const ROUGH_PIXELS = 120_000;
/** The smooth picture is drawn this many pixels at a time, so that a new movement never waits long for the worker. */
const BAND_PIXELS = 25_000;

interface PictureProps {
  result: Result;
  layer: Layer;
  label?: string;
}

/** The style that gives a frame the shape of the result's pictures. */
export function shapeOf({ model: { alignment } }: Result) {
  return alignment ? { "--shape": alignment.width / alignment.height } : {};
}

/** The part of one layer that is in sight, drawn by the worker at the screen's own resolution. */
export function Picture({ result, layer, label }: PictureProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  const wanted = useWanted(canvas, layer.kind === "source" ? layer.source : layer.input);
  const [drawn, setDrawn] = useState(false);
  const { thread, model, original } = result;
  const [seen, slice] = [sight.value, frame.value];

  useLatest(
    async (stale) => {
      if (!size || !wanted || !model.alignment) return;
      const whole = model.alignment;
      const { left, top } = visible(seen);
      const viewportAt = (across: number) => {
        const width = Math.max(1, Math.round(across));
        const height = Math.max(1, Math.round((width * whole.height) / whole.width));
        return {
          left: left * whole.width,
          top: top * whole.height,
          step: whole.width / seen.zoom / width,
          width,
          height,
        };
      };
      const draw = (viewport: Viewport, smooth: boolean) =>
        thread.call(({ desk }) => desk.draw(layer, slice, viewport, smooth));

      const screen = size.width * size.density;
      const rough = Math.sqrt((ROUGH_PIXELS * size.width) / size.height);
      const native = seen.zoom === 1 ? whole.width : Number.POSITIVE_INFINITY;
      put(canvas.current, await draw(viewportAt(Math.min(screen, native, drawn ? rough : screen)), false));
      setDrawn(true);
      await stillness(stale);

      // A small picture is enlarged by a whole number, and the browser does the rest, so that its pixels stay even.
      const [fine, bands] = [
        viewportAt(screen > native ? native * Math.ceil(screen / native) : screen),
        [] as ImageData[],
      ];
      const rows = Math.ceil(BAND_PIXELS / fine.width);
      for (let row = 0; row < fine.height; row += rows) {
        if (stale()) return;
        bands.push(
          await draw({ ...fine, top: fine.top + row * fine.step, height: Math.min(rows, fine.height - row) }, true),
        );
      }
      put(canvas.current, ...bands);
    },
    [thread, layer.kind === "input" ? original : model, JSON.stringify(layer), size, wanted, seen, slice],
  );

  return <canvas ref={canvas} class="fill" width="1" height="1" {...named((drawn || !wanted) && label)} />;
}
