import { Job } from "#core";
import { addFile, readAhead } from "./files.ts";
import { watcher } from "./progress.ts";
import type { Request } from "./protocol.ts";

/** The decoded files of the latest request. A file is decoded once, however the requests around it change. */
export class Shelf {
  private job = new Job();
  private ids: number[] = [];
  private read = "";
  private turn: Promise<unknown> = Promise.resolve();

  /** Lends a job that holds the request's files. Borrowers take turns, since decoding may wait for the browser. */
  lend<T>(request: Request, use: (job: Job) => T): Promise<T> {
    const done = this.turn.then(() => this.stock(request)).then(() => use(this.job));
    this.turn = done.catch(() => {});
    return done;
  }

  private async stock({ files, read }: Request): Promise<void> {
    const wanted = files.map(({ id }) => id);
    for (const id of this.ids.filter((id) => !wanted.includes(id))) {
      this.job.remove(this.ids.indexOf(id));
      this.ids = this.ids.filter((other) => other !== id);
    }
    const missing = files.filter(({ id }) => !this.ids.includes(id));
    const bytes = await readAhead(missing.map(({ file }) => file));
    for (const [index, { id, file }] of missing.entries()) {
      await addFile(this.job, file, watcher(index, missing.length), bytes[index]);
      this.ids.push(id);
    }
    if (wanted.some((id, index) => id !== this.ids[index])) this.job.reorder(wanted.map((id) => this.ids.indexOf(id)));
    this.ids = wanted;
    if (JSON.stringify(read) !== this.read) this.job.setReadOptions(read);
    this.read = JSON.stringify(read);
  }
}
