// Changes to the result. They reach the worker one at a time, and a drag that outruns it skips to its latest value.
import type { Edit, Snapshot, Turn } from "../worker/desk.ts";
import { attempt, notice, type Result, result } from "./store.ts";
import { report } from "./tasks.ts";
import type { Calls } from "./thread.ts";

type Change = (calls: Calls, current: Result) => Promise<Snapshot>;

const waiting = new Map<unknown, Change>();
let sending: Promise<void> | undefined;

/** `make` sees the result as earlier edits left it. A waiting edit with the same `key` is replaced. */
export function edit(make: Edit | ((current: Result) => Edit), key: unknown = Symbol()): void {
  enqueue(key, ({ desk }, current) => desk.edit(typeof make === "function" ? make(current) : make));
}

export function turn(how: Turn): void {
  enqueue(turn, ({ desk }) => desk.turn(how));
}

export function toggleRemoved(source: number): void {
  const toggled = (list: number[]) => (list.includes(source) ? list.filter((at) => at !== source) : [...list, source]);
  edit(({ removed }) => ["setRemoved", toggled(removed)]);
}

/** The result, once every edit so far is part of it. */
export async function settled(): Promise<Result | undefined> {
  await sending;
  return result.value;
}

function enqueue(key: unknown, change: Change): void {
  waiting.delete(key);
  waiting.set(key, change);
  sending ??= send().finally(() => {
    sending = undefined;
  });
}

async function send(): Promise<void> {
  const fit = result.value?.original;
  for (const [key, change] of waiting) {
    waiting.delete(key);
    const current = result.value;
    // An edit was meant for the fit that was on screen, and for no later one.
    if (!current || current.original !== fit) continue;
    try {
      const snapshot = await current.thread.call((calls) => change(calls, current));
      if (result.value?.original === fit) result.value = { ...result.value, ...snapshot };
      if (notice.value?.kind === "option" && !attempt.value) notice.value = undefined;
    } catch (error) {
      report(error);
    }
  }
}
