// What the page and its workers both need to know.
import type { ErrorKind, Options, ReadOptions, Stage } from "#core";

/** A file loses its identity on the way to a worker, so it travels with a number. */
export interface Held {
  id: number;
  file: File;
}

/** Everything that decides a result. */
export interface Request {
  files: Held[];
  read: ReadOptions;
  options: Options;
  /** A saved model or known mixing matrix, to apply in place of a fit. */
  recipe?: File;
}

export interface Progress {
  stage: Stage;
  done: number;
}

/** An error whose message is meant for the user. Any other error is a fault. */
export interface Refusal extends Error {
  kind: ErrorKind;
}

export function isRefusal(error: unknown): error is Refusal {
  return error instanceof Error && "kind" in error;
}
