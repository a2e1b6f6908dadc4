// What passes between a call and its worker.
import type { ErrorKind } from "#core";
import type { Operations } from "./operations.ts";
import type { Progress } from "./types.ts";

export interface Request {
  module: WebAssembly.Module;
  name: keyof Operations;
  args: unknown[];
}

export type Reply =
  | { progress: Progress }
  | { result: unknown }
  /** An error loses its class and fields on the way, so a refusal travels as data. */
  | { refusal: { kind: ErrorKind; message: string } }
  | { failure: unknown };

/** A worker, in a browser or in Node. */
export interface Thread {
  post(request: Request): void;
  stop(): void;
}
