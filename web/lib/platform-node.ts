import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import { initSync } from "#core";
import type { Reply, Thread } from "./protocol.ts";

export async function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(new URL("../core/minrange_bg.wasm", import.meta.url)));
}

/** The asynchronous form asks whether it was given a `Response`, and Node takes 25 ms to load that class. */
export async function instantiate(module: WebAssembly.Module): Promise<unknown> {
  return initSync({ module });
}

export function startThread(listen: (reply: Reply) => void): Thread {
  // A worker inherits the caller's flags, and some, such as --input-type, stop it from starting.
  const worker = new Worker(new URL("./worker-node.js", import.meta.url), { execArgv: [] });
  worker.on("message", listen).on("error", (failure) => listen({ failure }));
  return { post: (request) => worker.postMessage(request), stop: () => void worker.terminate() };
}
