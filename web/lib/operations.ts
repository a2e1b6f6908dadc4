// The work behind each call. It is synchronous and takes plain data, so it runs alike in place and in a worker.
import type { BatchOptions, Export, Inspection, Model, Options, ReadOptions, Summary, Watcher } from "#core";
import { Batch, Channels, Job, Recipe } from "#core";
import type { Channel, FileSeparation, InputFile, OutputFile, Separation } from "./types.ts";

type Arrays = readonly Channel[];
type Files = readonly InputFile[];
type Names = string[] | undefined;

export const operations = {
  separate: (watcher: Watcher, arrays: Arrays, names: Names, options: Options): Separation =>
    holding(new Channels(arrays), (channels) => {
      const [sources, model] = channels.separate(names, options, watcher);
      return { sources, model };
    }),

  fit: (watcher: Watcher, arrays: Arrays, names: Names, options: Options): Model =>
    holding(new Channels(arrays), (channels) => channels.fit(names, options, watcher)),

  transform: (_: Watcher, model: Model, arrays: Arrays): Float32Array<ArrayBuffer>[] =>
    holding(new Channels(arrays), (channels) => channels.transform(model)),

  inverseTransform: (_: Watcher, model: Model, arrays: Arrays): Float64Array<ArrayBuffer>[] =>
    holding(new Channels(arrays), (sources) => sources.inverseTransform(model)),

  remove: (_: Watcher, model: Model, arrays: Arrays, removed: readonly number[]): Float64Array<ArrayBuffer>[] =>
    holding(new Channels(arrays), (channels) => channels.remove(model, removed)),

  inspectFiles: (watcher: Watcher, files: Files, read: ReadOptions): Inspection =>
    opened(files, read, watcher, (job) => job.inspect()),

  separateFiles: (watcher: Watcher, files: Files, options: Required<BatchOptions>): FileSeparation =>
    opened(files, options.read, watcher, (job) => {
      job.fit(options.fit, watcher);
      job.setRemoved(options.removed);
      return written(job, job.exports(options.export), watcher);
    }),

  applyToFiles: (watcher: Watcher, model: InputFile, files: Files, options: BatchOptions): FileSeparation[] =>
    holding(new Recipe(model.name, model.bytes), (recipe) =>
      holding(new Batch(recipe, files.length, options), (batch) =>
        files.flatMap(({ name, bytes }) => {
          const job = batch.add(name, bytes, watcher);
          return job ? [holding(job, () => written(job, batch.exports(job), watcher))] : [];
        }),
      ),
    ),
};

export type Operations = typeof operations;

/** Memory in WebAssembly is not collected: it has to be given back. */
function holding<Held extends { free(): void }, Result>(held: Held, use: (held: Held) => Result): Result {
  let crashed = false;
  try {
    return use(held);
  } catch (thrown) {
    // After a trap the object is still borrowed, and its memory goes with the whole instance.
    crashed = thrown instanceof WebAssembly.RuntimeError;
    throw thrown;
  } finally {
    if (!crashed) held.free();
  }
}

function opened<Result>(files: Files, read: ReadOptions, watcher: Watcher, use: (job: Job) => Result): Result {
  return holding(new Job(), (job) => {
    job.setReadOptions(read);
    for (const { name, bytes } of files) job.add(name, bytes, watcher);
    return use(job);
  });
}

function written(job: Job, exports: Export[], watcher: Watcher): FileSeparation {
  const files = exports.map((file): OutputFile => {
    const chunks: Uint8Array[] = [];
    job.write(file, (chunk) => chunks.push(chunk.slice()), watcher);
    return { name: file.name, mediaType: file.mediaType, bytes: joined(chunks) };
  });
  const { model, notes } = job.summary() as Summary;
  return { files, model, notes };
}

function joined(chunks: Uint8Array[]): Uint8Array<ArrayBuffer> {
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
