import { closeSync, fstatSync, openSync, readFileSync, readSync } from "node:fs";
import { basename } from "node:path";
import { getSystemErrorMap } from "node:util";
import type { FileContents } from "#core";

/** Hands a file to the core, which reads it straight into its own memory once it has accepted the size. */
export function withInput<Result>(path: string, use: (name: string, contents: FileContents) => Result): Result {
  const file = explained(`${path} cannot be read`, () => openSync(path, "r"));
  try {
    const status = fstatSync(file);
    // A pipe does not know its length.
    const contents = status.isFile()
      ? { length: status.size, readInto: (target: Uint8Array) => fill(target, file) }
      : explained(`${path} cannot be read`, () => readFileSync(file));
    return use(basename(path), contents);
  } finally {
    closeSync(file);
  }
}

function fill(target: Uint8Array, file: number): void {
  for (let filled = 0; filled < target.length; ) {
    const count = readSync(file, target, filled, target.length - filled, filled);
    if (count === 0) throw new Error("it became shorter while it was read");
    filled += count;
  }
}

/** Runs a call on the file system, and turns its failure into one plain sentence. */
export function explained<Result>(what: string, call: () => Result): Result {
  try {
    return call();
  } catch (thrown) {
    const { errno = 0, message } = thrown as NodeJS.ErrnoException;
    throw new Error(`${what}: ${getSystemErrorMap().get(errno)?.[1] ?? message}.`);
  }
}
