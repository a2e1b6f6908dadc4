import type { ErrorKind } from "#core";

/** A refusal: `kind` is for programs, and `message` is one plain sentence for people. */
export class MinrangeError extends Error {
  override readonly name = "MinrangeError";
  readonly kind: ErrorKind;

  constructor(kind: ErrorKind, message: string) {
    super(message);
    this.kind = kind;
  }
}

/** The core throws its refusals as plain errors that carry a kind. Anything else is passed on as it is. */
export function typed(thrown: unknown): unknown {
  if (thrown instanceof Error && thrown.name === "MinrangeError" && "kind" in thrown) {
    return new MinrangeError(thrown.kind as ErrorKind, thrown.message);
  }
  return thrown;
}
