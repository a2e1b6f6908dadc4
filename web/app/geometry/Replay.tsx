import { useEffect, useRef, useState } from "preact/hooks";
import { Button, Slider } from "../parts/controls.tsx";
import { edit, turn } from "../state/edits.ts";
import type { Result } from "../state/store.ts";

/** Milliseconds for a whole replay, and at most for one step of it. */
const [DURATION, LONGEST_STEP] = [5000, 500];

/** Walks the result through the matrices that the solver tried. The last step is the fit itself. */
export function Replay({ result: { steps } }: { result: Result }) {
  const [step, setStep] = useState(steps.length);
  const [playing, setPlaying] = useState(false);
  const show = (next: number) => {
    setStep(next);
    if (next < steps.length) turn({ step: steps[next] });
    else edit(["reset"]);
  };

  useEffect(() => {
    if (!playing) return;
    if (step === steps.length) return setPlaying(false);
    const timer = setTimeout(() => show(step + 1), Math.min(LONGEST_STEP, DURATION / steps.length));
    return () => clearTimeout(timer);
  }, [playing, step]);
  // Leaving in the middle must not leave the user with a half-finished fit.
  const unfinished = useRef(false);
  unfinished.current = playing;
  useEffect(() => () => unfinished.current && edit(["reset"]), []);

  const toggle = () => {
    if (!playing && step === steps.length) show(0);
    setPlaying(!playing);
  };
  return (
    <div class="replay">
      <Button icon={playing ? "stop" : "play"} onClick={toggle}>
        {playing ? "Pause" : "Replay the solver"}
      </Button>
      <Slider
        label="Step"
        value={step}
        range={[0, steps.length, 1]}
        text={`${step + 1} of ${steps.length + 1}`}
        onInput={(next) => {
          setPlaying(false);
          show(next);
        }}
      />
    </div>
  );
}
