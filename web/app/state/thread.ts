// The page's side of a worker.
import { type Remote, wrap } from "comlink";
import wasm from "#core/wasm?url";
import type { Desk } from "../worker/desk.ts";
import type { Tasks } from "../worker/main.ts";
import CoreWorker from "../worker/main.ts?worker&inline";
import { isRefusal, type Progress } from "../worker/protocol.ts";
import type { Trials } from "../worker/trials.ts";

export type Calls = Remote<Tasks> & { desk: Remote<Desk>; trials: Remote<Trials> };

/** Milliseconds for which a result has the processor to itself, before workers are started or ended. */
export const BREATHER = 250;
const ENDED = new DOMException("The worker was ended.", "AbortError");

let compiled: Promise<WebAssembly.Module> | undefined;
let spare: Thread | undefined;

/** Compiled once, so that every worker shares the code as the browser optimises it. */
function core(): Promise<WebAssembly.Module> {
  // Not every static host knows the media type that streaming insists on.
  const typed = ({ body }: Response) => new Response(body, { headers: { "content-type": "application/wasm" } });
  compiled ??= WebAssembly.compileStreaming(fetch(wasm).then(typed)).catch(() => {
    compiled = undefined;
    const message = "The separator could not be loaded: check the connection and try again.";
    throw Object.assign(new Error(message), { kind: "file" });
  });
  return compiled;
}

export function isAbort(error: unknown): boolean {
  return error instanceof DOMException && error.name === "AbortError";
}

export class Thread {
  onProgress?: (progress: Progress) => void;
  onCrash?: () => void;
  private readonly worker = new CoreWorker();
  private readonly calls = wrap(this.worker) as unknown as Calls;
  private readonly waiting = new Set<(reason: unknown) => void>();
  private ready: Promise<unknown> = core().then((module) => this.calls.start(module));
  private ending?: unknown;

  /** Starts a worker ahead of need. */
  static warm(): void {
    spare ??= new Thread();
  }

  static take(): Thread {
    const thread = spare && !spare.ended ? spare : new Thread();
    spare = undefined;
    return thread;
  }

  /** Runs one call in a worker of its own, which `signal` ends. */
  static async once<T>(use: (calls: Calls) => Promise<T>, signal: AbortSignal, onProgress?: Thread["onProgress"]) {
    signal.throwIfAborted();
    const thread = Object.assign(Thread.take(), { onProgress });
    signal.addEventListener("abort", () => thread.end());
    return thread.call(use).finally(() => thread.end());
  }

  private constructor() {
    this.worker.addEventListener("message", ({ data }) => data.progress && this.onProgress?.(data.progress));
    this.worker.addEventListener("error", (event) => this.crash(new Error(event.message)));
    this.ready.catch((error) => this.end(error));
    if (navigator.locks) this.watch();
  }

  /** A worker that the browser kills sends no event, but it does let go of its locks. */
  private async watch(): Promise<void> {
    const name = crypto.randomUUID();
    if (await this.calls.holdLock(name)) navigator.locks.request(name, () => this.crash(new Error("A worker died.")));
  }

  get ended(): boolean {
    return this.ending !== undefined;
  }

  call<T>(use: (calls: Calls) => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      if (this.ended) return reject(this.ending);
      this.waiting.add(reject);
      this.ready
        .then(() => use(this.calls))
        // After anything but a refusal, the module's memory cannot be trusted.
        .then(resolve, (error) => (isRefusal(error) ? reject(error) : this.crash(error)))
        .finally(() => this.waiting.delete(reject));
    });
  }

  /** As `call`, and every later call waits for this one. */
  first(use: (calls: Calls) => Promise<unknown>): Promise<unknown> {
    this.ready = this.call(use);
    return this.ready;
  }

  end(reason: unknown = ENDED): void {
    this.ending ??= reason;
    this.worker.terminate();
    for (const reject of this.waiting) reject(reason);
  }

  /** As `end`, but an idle worker lingers: while its memory is given back, the page's own thread can be held up. */
  retire(): void {
    this.ending ??= ENDED;
    if (this.waiting.size > 0) this.end();
    else setTimeout(() => this.end(), BREATHER);
  }

  private crash(error: unknown): void {
    if (this.ended) return;
    console.error(error);
    this.end(error);
    this.onCrash?.();
  }
}
