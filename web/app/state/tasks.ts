// One long task at a time, with its progress, its Cancel button and its failure.
import { isRefusal, type Progress } from "../worker/protocol.ts";
import { busy, notice } from "./store.ts";
import { BREATHER, isAbort, Thread } from "./thread.ts";

const CRASHED = "The work stopped unexpectedly, perhaps for lack of memory: try again, or with smaller files.";

let running: AbortController | undefined;

export interface Task {
  signal: AbortSignal;
  onProgress(progress: Progress): void;
}

/** Runs `work` in place of whatever is running. `onCancel` is for the user's Cancel alone. */
export async function perform(stage: Progress["stage"], work: (task: Task) => Promise<void>, onCancel?: () => void) {
  stop();
  const controller = new AbortController();
  const { signal } = controller;
  const cancel = () => {
    stop();
    onCancel?.();
  };
  const onProgress = (progress: Progress) => {
    if (running === controller) busy.value = { progress, cancel };
  };
  running = controller;
  notice.value = undefined;
  onProgress({ stage, done: 0 });
  try {
    await work({ signal, onProgress });
  } catch (error) {
    if (!signal.aborted) report(error);
  }
  if (running !== controller) return;
  running = busy.value = undefined;
  setTimeout(Thread.warm, BREATHER);
}

export function stop(): void {
  running?.abort();
  running = busy.value = undefined;
}

export function report(error: unknown): void {
  if (isAbort(error)) return;
  notice.value = {
    tone: "problem",
    ...(isRefusal(error) ? { text: error.message, kind: error.kind } : { text: CRASHED }),
  };
}

export function tell(text: string, tone: "news" | "problem" = "news"): void {
  notice.value = { tone, text };
}
