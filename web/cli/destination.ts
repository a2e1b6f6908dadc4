// Outputs are written to a hidden folder inside DIR, and moved into place only when all of them are whole.
import * as fs from "node:fs";
import { dirname, join, resolve } from "node:path";
import { setImmediate as nextTurn } from "node:timers/promises";
import { type Export, type Job, type Sink, Zip } from "#core";
import type { Call } from "./arguments.ts";
import { explained } from "./input.ts";
import { watcher } from "./terminal.ts";

const SIGNALS = ["SIGINT", "SIGTERM", "SIGHUP"] as const;

export class Destination {
  static readonly ZIP = "minrange.zip";

  readonly #call: Call;
  readonly #inputs: Set<string | undefined>;
  /** The files that are being written, by name. The last may be open. */
  readonly #names: string[] = [];
  #open?: number;
  #zip?: Zip;
  #staging?: string;
  /** The outermost folder that had to be made. */
  #created?: string;

  constructor(call: Call) {
    this.#call = call;
    this.#inputs = new Set(call.files.map(identity));
    if (fs.existsSync(call.out) && !fs.statSync(call.out).isDirectory())
      throw new Error(`${call.out} is not a folder.`);
  }

  /** Refuses a name whose file may not be replaced. */
  checkFree(name: string): void {
    const path = join(this.#call.out, name);
    const existing = explained(`${path} cannot be written`, () => fs.lstatSync(path, { throwIfNoEntry: false }));
    if (!existing) return;
    if (this.#inputs.has(identity(path) ?? "")) throw new Error(`${path} is an input, so it will not be replaced.`);
    if (existing.isDirectory()) throw new Error(`${path} is a folder, so it will not be replaced.`);
    if (!this.#call.force) throw new Error(`${path} exists already: use --force to replace it.`);
  }

  /** Runs `write`, which calls `add`. Gives the names of the files that are then in the folder. */
  async allOrNothing(write: () => Promise<void>): Promise<string[]> {
    const interrupt = (signal: NodeJS.Signals): void => {
      this.#clearUp();
      process.kill(process.pid, signal);
    };
    for (const signal of SIGNALS) process.once(signal, interrupt);
    try {
      await write();
      this.#zip?.finish();
      this.#close();
      for (const name of this.#names) this.checkFree(name);
      for (const name of this.#names) {
        const path = join(this.#call.out, name);
        explained(`${path} cannot be written`, () => fs.renameSync(join(this.#stagingFolder(), name), path));
      }
      this.#created = undefined;
      return this.#names;
    } finally {
      this.#clearUp();
      for (const signal of SIGNALS) process.off(signal, interrupt);
    }
  }

  async add(job: Job, exports: Export[]): Promise<void> {
    for (const name of this.#call.zip ? [Destination.ZIP] : exports.map((file) => file.name)) this.checkFree(name);
    for (const file of exports) {
      if (this.#call.zip) {
        this.#zip ??= new Zip(this.#begin(Destination.ZIP));
        this.#zip.add(job, file, watcher);
      } else {
        job.write(file, this.#begin(file.name), watcher);
      }
      // A signal is heard only when the event loop has polled, which may take two turns.
      await nextTurn();
      await nextTurn();
    }
  }

  #begin(name: string): Sink {
    this.#close();
    const path = join(this.#stagingFolder(), name);
    const file = explained(`${join(this.#call.out, name)} cannot be written`, () => fs.openSync(path, "wx"));
    this.#open = file;
    this.#names.push(name);
    return (chunk) => fs.writeFileSync(file, chunk);
  }

  #stagingFolder(): string {
    const { out } = this.#call;
    this.#staging ??= explained(`${out} cannot be written to`, () => {
      this.#created = fs.mkdirSync(resolve(out), { recursive: true });
      return fs.mkdtempSync(join(out, ".minrange-"));
    });
    return this.#staging;
  }

  #close(): void {
    const file = this.#open;
    this.#open = undefined;
    if (file !== undefined) fs.closeSync(file);
  }

  #clearUp(): void {
    this.#close();
    if (this.#staging) fs.rmSync(this.#staging, { recursive: true, force: true });
    // Only while they are empty: another program may have put something there since.
    let folder = resolve(this.#call.out);
    while (this.#created && folder.length >= this.#created.length && fs.readdirSync(folder).length === 0) {
      fs.rmdirSync(folder);
      folder = dirname(folder);
    }
  }
}

/** The same for every path to one file, links included. */
function identity(path: string): string | undefined {
  if (!fs.existsSync(path)) return undefined;
  const { dev, ino } = fs.statSync(path, { bigint: true });
  return `${dev}:${ino}`;
}
