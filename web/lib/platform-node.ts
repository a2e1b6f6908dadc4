import { readFile } from "node:fs/promises";
import { Worker } from "node:worker_threads";
import type { Reply, Thread } from "./protocol.ts";

export async function compile(): Promise<WebAssembly.Module> {
  return WebAssembly.compile(await readFile(new URL("../core/minrange_bg.wasm", import.meta.url)));
}

export function startThread(listen: (reply: Reply) => void): Thread {
  // A worker inherits the caller's flags, and some, such as --input-type, stop it from starting.
  const worker = new Worker(new URL("./worker-node.js", import.meta.url), { execArgv: [] });
  worker.on("message", listen).on("error", (failure) => listen({ failure }));
  return { post: (request) => worker.postMessage(request), stop: () => void worker.terminate() };
}
