import { useEffect, useState } from "preact/hooks";
import type { Layer } from "#core";
import { Pane } from "../parts/Pane.tsx";
import type { Result } from "../state/store.ts";
import { Picture, shapeOf } from "./Picture.tsx";

/** Milliseconds for which the divider rests on a sample's mixture, and then takes to cross it. */
const [REST, SWEEP] = [350, 1100];

interface CompareProps {
  result: Result;
  /** The input that the divider uncovers. */
  input: number;
  /** With none, the input stands alone. */
  after?: Layer;
  label: string;
  /** Whether the divider starts at the far side and crosses by itself. */
  reveal?: boolean;
}

/** A picture, with a divider between before and after. */
export function Compare({ result, input, after, label, reveal }: CompareProps) {
  const animated = reveal && !matchMedia("(prefers-reduced-motion: reduce)").matches;
  const [split, setSplit] = useState(animated ? 100 : 0);
  const [touched, setTouched] = useState(false);
  useEffect(() => {
    if (!animated || touched) return;
    const start = performance.now() + REST;
    let request = requestAnimationFrame(function step(now) {
      const done = Math.min(1, Math.max(0, (now - start) / SWEEP));
      setSplit(50 + 50 * Math.cos(Math.PI * done));
      if (done < 1) request = requestAnimationFrame(step);
    });
    return () => cancelAnimationFrame(request);
  }, [touched]);

  const before: Layer = { kind: "input", input };
  const mirrored = result.model.alignment?.placements[input]?.mirrored;
  return (
    <div class="frame compare" style={{ ...shapeOf(result), "--split": `${split}%` }}>
      <Pane label={label} mirrored={mirrored}>
        <Picture result={result} layer={after ?? before} label={label} />
        {after && split > 0 && (
          <div class="before" aria-hidden="true">
            <Picture result={result} layer={before} />
            <span>Before</span>
          </div>
        )}
      </Pane>
      {after && (
        <input
          class="divider"
          type="range"
          step="0.5"
          aria-label={`Divider between before and after, for ${label}`}
          title="Drag to compare with the input"
          value={split}
          onInput={(event) => {
            setTouched(true);
            setSplit(event.currentTarget.valueAsNumber);
          }}
        />
      )}
    </div>
  );
}
