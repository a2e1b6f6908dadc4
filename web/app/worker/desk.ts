import { transfer } from "comlink";
import type { Content, Format, Layer, Model, Overview, Region, Summary, Viewport } from "#core";
import { Job, Plane, Recipe, Traces, Zip } from "#core";
import { contents, written } from "./files.ts";
import { watcher } from "./progress.ts";
import type { Request } from "./protocol.ts";
import { Shelf } from "./shelf.ts";

export type Snapshot = Summary & Overview;

type Editor = "setUnmixing" | "setMixing" | "reset" | "restore" | "rename" | "setLevels" | "invert" | "setRemoved";
/** The name of one of a job's editing methods, and its arguments. */
export type Edit = { [Name in Editor]: [Name, ...Parameters<Job[Name]>] }[Editor];

/** Turns one pair of sides by some degrees, to an angle or along a line, or both pairs to one of the solver's steps. */
export type Turn =
  ({ slab: number } & ({ by: number } | { to: number } | { along: [number, number] })) | { step: number[][] };

/** The longer side of a preview, in pixels, and how many are shown. */
const PREVIEWS = [640, 4] as const;

/** The long-lived part of a piece of work: it keeps the inputs and the result, and draws and writes them. */
export class Desk {
  private shelf = new Shelf();
  private job = new Job();
  private traces?: Traces;
  private plane?: Plane;

  load(request: Request) {
    return this.shelf.lend(request, () => {});
  }

  previews(request: Request) {
    return this.shelf.lend(request, (job) => job.previews(...PREVIEWS));
  }

  inspect(request: Request) {
    return this.shelf.lend(request, (job) => job.glance());
  }

  async problem(request: Request) {
    const problem = await this.shelf.lend(request, (job) => job.problem(request.options, watcher()));
    return transfer(problem, [problem.task.buffer, ...problem.channels.map((channel) => channel.buffer)]);
  }

  accept(request: Request, model: Model) {
    return this.replace(request, (job) => job.accept(model));
  }

  applyRecipe(request: Request, file: File) {
    return this.replace(request, (job) => {
      using recipe = new Recipe(file.name, contents(file));
      job.apply(recipe, request.options, watcher());
    });
  }

  edit([name, ...values]: Edit) {
    Reflect.apply(this.job[name], this.job, values);
    return this.snapshot();
  }

  draw(layer: Layer, frame: number, viewport: Viewport, smooth: boolean) {
    const image = this.job.draw(layer, frame, viewport, smooth);
    return transfer(image, [image.data.buffer]);
  }

  tones(source: number, frame: number, bins: number) {
    return this.job.tones(source, frame, bins);
  }

  trace(layers: Layer[], from: number, to: number, columns: number) {
    this.traces ??= new Traces(this.job);
    return this.traces.trace(this.job, layers, from, to, columns);
  }

  character(source: number) {
    return this.job.character(source);
  }

  sound(layer: Layer) {
    return new Blob([this.job.sound(layer) as Uint8Array<ArrayBuffer>], { type: "audio/wav" });
  }

  fittedRegion(shown: Region) {
    return this.job.fittedRegion(shown);
  }

  tabSeparated(matrix: Content) {
    return this.job.tabSeparated(matrix);
  }

  /** Chooses the plane that `outline` and `turn` work in. */
  cloud(sources: number[], white: boolean) {
    const plane = new Plane(this.job, Uint32Array.from(sources), white);
    this.plane?.free();
    this.plane = plane;
    return plane.cloud();
  }

  outline() {
    return this.plane?.outline(this.job);
  }

  turn(turn: Turn) {
    const { plane, job } = this;
    if (plane && "step" in turn) {
      plane.turn(job, plane.degreesAt(job, turn.step) ?? new Float64Array());
    } else if (plane && "slab" in turn) {
      const degrees = Float64Array.from(plane.outline(job).slabs, (slab) => slab.degrees);
      if ("by" in turn) degrees[turn.slab] += turn.by;
      else degrees[turn.slab] = "to" in turn ? turn.to : plane.degreesAlong(...turn.along);
      plane.turn(job, degrees);
    }
    return this.snapshot();
  }

  exports(format?: Format) {
    return this.job.exports({ format, matrices: true });
  }

  /** The export that has all the fields of `wanted`. A file that holds every frame names none, and matches any. */
  async save(format: Format | undefined, wanted: Record<string, unknown>) {
    const matches = (content: Content) =>
      Object.entries(content).every(([field, value]) => value == null || (wanted[field] ?? value) === value);
    const file = this.exports(format).find(({ content }) => matches(content));
    return file && written(file.name, file.mediaType, (sink) => this.job.write(file, sink, watcher()));
  }

  saveAll(format?: Format) {
    return written("minrange.zip", "application/zip", (sink) => {
      const [zip, files] = [new Zip(sink), this.exports(format)];
      for (const [index, file] of files.entries()) zip.add(this.job, file, watcher(index, files.length));
      zip.finish();
    });
  }

  /** Makes a new result on a fork, so that the present one stays if it fails. */
  private replace(request: Request, make: (job: Job) => void) {
    return this.shelf.lend(request, (stocked) => {
      using job = stocked.fork();
      make(job);
      for (const old of [this.job, this.traces, this.plane]) old?.free();
      [this.job, this.traces, this.plane] = [job.fork(), undefined, undefined];
      return this.snapshot();
    });
  }

  private snapshot(): Snapshot {
    this.traces?.forget(this.job);
    return { ...this.job.overview(), ...(this.job.summary() as Summary) };
  }
}
