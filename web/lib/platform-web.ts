// Browsers and their workers. Bundlers follow both `new URL` forms only as they are written here.
import init from "#core";
import type { Reply, Thread } from "./protocol.ts";

export async function compile(): Promise<WebAssembly.Module> {
  const response = await fetch(new URL("../core/minrange_bg.wasm", import.meta.url));
  if (!response.ok) throw new Error(`${response.url} could not be loaded: status ${response.status}.`);
  // Not compileStreaming, which fails on hosts that do not know the media type.
  return WebAssembly.compile(await response.arrayBuffer());
}

export function instantiate(module: WebAssembly.Module): Promise<unknown> {
  return init({ module_or_path: module });
}

export function startThread(listen: (reply: Reply) => void): Thread {
  const worker = new Worker(new URL("./worker-web.js", import.meta.url), { type: "module" });
  worker.onmessage = (event: MessageEvent<Reply>) => listen(event.data);
  worker.onerror = (event) => listen({ failure: new Error(event.message ?? "The worker could not be started.") });
  return { post: (request) => worker.postMessage(request), stop: () => worker.terminate() };
}
