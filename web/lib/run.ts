// Loads the core, and runs one operation in place or in a worker.
import { __wbg_reset_state as restart, type Watcher } from "#core";
import { compile, instantiate, startThread } from "#platform";
import { MinrangeError, typed } from "./errors.ts";
import { type Operations, operations } from "./operations.ts";
import type { Reply, Request } from "./protocol.ts";
import type { Control } from "./types.ts";

type Arguments<Name extends keyof Operations> = Operations[Name] extends (
  watcher: Watcher,
  ...rest: infer Rest
) => unknown
  ? Rest
  : never;

let compiled: Promise<WebAssembly.Module> | undefined;
let instantiated: Promise<unknown> | undefined;

/**
 * Loads the WebAssembly now. Every call does this by itself; use it to load early, or to supply the module where a
 * bundler does not follow `new URL(..., import.meta.url)`.
 */
export async function init(source?: WebAssembly.Module | BufferSource): Promise<void> {
  if (source) compiled ??= source instanceof WebAssembly.Module ? Promise.resolve(source) : WebAssembly.compile(source);
  const module = await load();
  instantiated ??= instantiate(module);
  await instantiated;
}

async function load(): Promise<WebAssembly.Module> {
  compiled ??= compile();
  try {
    return await compiled;
  } catch (thrown) {
    // A download that failed may succeed next time.
    compiled = undefined;
    throw thrown;
  }
}

export async function run<Name extends keyof Operations>(
  name: Name,
  control: Control,
  ...args: Arguments<Name>
): Promise<ReturnType<Operations[Name]>> {
  const { signal, worker = signal !== undefined } = control;
  signal?.throwIfAborted();
  const result = worker ? inWorker({ module: await load(), name, args }, control) : inPlace(name, args, control);
  return result as Promise<ReturnType<Operations[Name]>>;
}

async function inPlace(name: keyof Operations, args: unknown[], { signal, onProgress }: Control): Promise<unknown> {
  await init();
  signal?.throwIfAborted();
  // The core drops what a watcher throws, so it is kept here until the core has returned.
  const failures: unknown[] = [];
  const progress: Watcher["progress"] = (stage, done) => {
    try {
      onProgress?.({ stage, done });
    } catch (thrown) {
      failures.push(thrown);
    }
  };
  let result: unknown;
  try {
    result = Reflect.apply(operations[name], undefined, [onProgress ? { progress } : {}, ...args]);
  } catch (thrown) {
    // A trap leaves the instance in no known state.
    if (thrown instanceof WebAssembly.RuntimeError) restart();
    throw typed(thrown);
  }
  if (failures.length > 0) throw failures[0];
  signal?.throwIfAborted();
  return result;
}

async function inWorker(request: Request, { signal, onProgress }: Control): Promise<unknown> {
  signal?.throwIfAborted();
  const finished = new AbortController();
  try {
    return await new Promise((resolve, reject) => {
      const thread = startThread((reply: Reply) => {
        try {
          if ("progress" in reply) onProgress?.(reply.progress);
          else if ("result" in reply) resolve(reply.result);
          else
            reject("refusal" in reply ? new MinrangeError(reply.refusal.kind, reply.refusal.message) : reply.failure);
        } catch (thrown) {
          reject(thrown);
        }
      });
      finished.signal.addEventListener("abort", () => thread.stop());
      signal?.addEventListener("abort", () => reject(signal.reason), { signal: finished.signal });
      thread.post(request);
    });
  } finally {
    finished.abort();
  }
}
