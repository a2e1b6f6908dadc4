import { palette, Sketch } from "../parts/canvas.tsx";
import { Slider } from "../parts/controls.tsx";
import { type Size, useAnswer } from "../parts/hooks.ts";
import { edit } from "../state/edits.ts";
import { frame, type Result } from "../state/store.ts";

const BINS = 96;

/** Sets the values that are shown as black and as white, under a histogram of the source. */
export function Levels({ result, source }: { result: Result; source: number }) {
  const { thread, model, original } = result;
  const tones = useAnswer(thread, ({ desk }) => desk.tones(source, frame.value, BINS), [
    String(model.unmixing),
    frame.value,
  ]);
  const [levels, fitted] = [model.display?.[source], original.display?.[source]];
  if (!tones || !levels || !fitted) return null;

  const [low, high, counts] = tones;
  const [least, most] = [Math.min(low, fitted.black, fitted.white), Math.max(high, fitted.black, fitted.white)];
  const paint = (context: CanvasRenderingContext2D, { width, height }: Size) => {
    const across = (value: number) => (width * (value - least)) / (most - least);
    const [bar, tallest] = [(across(high) - across(low)) / BINS, Math.max(...counts)];
    context.fillStyle = palette.value.well;
    context.fillRect(across(levels.black), 0, across(levels.white) - across(levels.black), height);
    context.fillStyle = palette.value.muted;
    for (const [bin, count] of counts.entries()) {
      context.fillRect(across(low) + bin * bar, height, bar + 0.3, -height * Math.sqrt(count / tallest));
    }
  };
  const slider = (end: "black" | "white", label: string) => (
    <Slider
      label={label}
      value={levels[end]}
      range={[least, most, (most - least) / 255]}
      onInput={(value) =>
        edit(
          ({ model }) => ["setLevels", source, { ...levels, ...model.display?.[source], [end]: value }],
          `${end}${source}`,
        )
      }
    />
  );
  return (
    <fieldset class="levels" aria-label={`Levels of source ${source + 1}`}>
      <div>
        <Sketch label={`Histogram of source ${source + 1}`} paint={paint} inputs={[tones, levels]} />
      </div>
      {slider("black", "Black")}
      {slider("white", "White")}
    </fieldset>
  );
}
