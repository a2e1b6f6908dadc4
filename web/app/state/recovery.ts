import { batch } from "@preact/signals";
import { attempt, result } from "./store.ts";
import { report, tell } from "./tasks.ts";
import { Thread } from "./thread.ts";

/** Milliseconds. A second crash sooner than this would only happen again, so the result is given up. */
const GRACE = 5000;
let lastCrash = Number.NEGATIVE_INFINITY;

/** Moves the result to a new worker, which reads the files again and repeats the edits. */
export function revive({ crashed = false } = {}): void {
  const old = result.value;
  if (!old) return;
  old.thread.end();
  const hopeless = crashed && performance.now() - lastCrash < GRACE;
  if (crashed) lastCrash = performance.now();
  if (hopeless) {
    result.value = undefined;
    tell("This result keeps failing, perhaps for lack of memory: try again with smaller files.", "problem");
    return;
  }
  const thread = Thread.take();
  thread.onCrash = () => revive({ crashed: true });
  const restored = thread.first(async ({ desk }) => {
    await desk.accept(old.request, old.original);
    await desk.edit(["restore", old.model]);
    await desk.edit(["setRemoved", old.removed]);
  });
  restored.catch(report);
  batch(() => {
    if (attempt.value?.thread === old.thread) attempt.value = undefined;
    result.value = { ...old, thread };
  });
}
