// Every worker runs this script. Which part of it one uses is up to the page.
import "./dispose.ts";
import { expose, type TransferHandler, transferHandlers } from "comlink";
import init, { shuffled } from "#core";
import { Desk } from "./desk.ts";
import { applyToBatch, fit, rehearse } from "./errands.ts";
import { findModel, makeSample } from "./files.ts";
import type { Refusal } from "./protocol.ts";
import { Trials } from "./trials.ts";

// Comlink would drop the `kind` of a refusal.
transferHandlers.set("throw", {
  ...(transferHandlers.get("throw") as TransferHandler<{ value: Refusal }, unknown>),
  serialize: ({ value }: { value: Refusal }) => [
    { isError: true, value: { ...value, name: value.name, message: value.message } },
    [],
  ],
});

const tasks = {
  async start(module: WebAssembly.Module) {
    const { memory } = await init({ module_or_path: module });
    // Browsers offer no other way to see how much a worker holds, which the benchmarks need to know.
    Object.assign(self, { memory });
    Object.assign(tasks, { desk: new Desk(), trials: new Trials() });
  },
  /** Takes a lock that only the end of this worker releases. */
  holdLock(name: string) {
    return new Promise<boolean>((settle) => {
      navigator.locks.request(name, () => new Promise(() => settle(true))).catch(() => settle(false));
    });
  },
  findModel,
  makeSample,
  fit,
  rehearse,
  applyToBatch,
  shuffled,
};

export type Tasks = typeof tasks;

expose(tasks);
