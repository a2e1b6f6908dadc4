// The worker's side of a call.
import { initSync, type Watcher } from "#core";
import { MinrangeError, typed } from "./errors.ts";
import { operations } from "./operations.ts";
import type { Reply, Request } from "./protocol.ts";

export function serve(request: Request, reply: (reply: Reply, transfer?: ArrayBuffer[]) => void): void {
  try {
    initSync({ module: request.module });
    const watcher: Watcher = { progress: (stage, done) => reply({ progress: { stage, done } }) };
    const result: unknown = Reflect.apply(operations[request.name], undefined, [watcher, ...request.args]);
    reply({ result }, buffersIn(result));
  } catch (thrown) {
    const error = typed(thrown);
    reply(
      error instanceof MinrangeError ? { refusal: { kind: error.kind, message: error.message } } : { failure: error },
    );
  }
}

function buffersIn(value: unknown): ArrayBuffer[] {
  if (ArrayBuffer.isView(value)) return [value.buffer as ArrayBuffer];
  return typeof value === "object" && value !== null ? Object.values(value).flatMap(buffersIn) : [];
}
