// Between the browser's files and the core's bytes.
import { type FileContents, Job, Recipe, type Sample, type Sink, sampleFiles, type Watcher } from "#core";
import { isRefusal } from "./protocol.ts";

declare const FileReaderSync: new () => { readAsArrayBuffer(blob: Blob): ArrayBuffer };

/** Bytes read at a time. More is a little quicker, and is held twice for a moment. */
const CHUNK = 16 << 20;

export function contents(file: Blob): FileContents {
  return {
    length: file.size,
    readInto(target) {
      for (let at = 0; at < file.size; at += CHUNK) {
        target.set(new Uint8Array(new FileReaderSync().readAsArrayBuffer(file.slice(at, at + CHUNK))), at);
      }
    },
  };
}

/** Small files are read all at once, as most of that time is spent waiting. Any other is left to `addFile`. */
export function readAhead(files: File[]): Promise<(Uint8Array | undefined)[]> {
  const small = files.reduce((sum, { size }) => sum + size, 0) <= CHUNK;
  const read = async (file: File) => new Uint8Array(await file.arrayBuffer());
  return Promise.all(small ? files.map((file) => read(file).catch(() => undefined)) : []);
}

export async function addFile(job: Job, file: File, watcher?: Watcher, bytes?: Uint8Array): Promise<void> {
  try {
    job.add(file.name, bytes ?? contents(file), watcher);
  } catch (error) {
    const context = await decodedByBrowser(file, error);
    const { width, height, data } = context.getImageData(0, 0, context.canvas.width, context.canvas.height);
    job.addRgba(file.name, width, height, new Uint8Array(data.buffer));
  }
}

/** Tries the browser's own decoders on a format that the core has refused. If they fail too, the refusal stands. */
export async function decodedByBrowser(file: File, refusal: unknown): Promise<OffscreenCanvasRenderingContext2D> {
  if (!isRefusal(refusal) || refusal.kind !== "format") throw refusal;
  const bitmap = await createImageBitmap(file).catch(() => Promise.reject(refusal));
  const context = new OffscreenCanvas(bitmap.width, bitmap.height).getContext("2d", { willReadFrequently: true });
  if (!context) throw refusal;
  context.drawImage(bitmap, 0, 0);
  bitmap.close();
  return context;
}

export async function jobOf(files: File[]): Promise<Job> {
  const job = new Job();
  for (const file of files) await addFile(job, file);
  return job;
}

export function asFiles(files: ReturnType<typeof sampleFiles>): File[] {
  return files.map(([name, bytes]) => new File([bytes], name));
}

/** Gathers what `write` sends. Blobs, unlike arrays, can be kept on disk by the browser. */
export async function written(name: string, type: string, write: (sink: Sink) => void | Promise<void>): Promise<File> {
  const parts: Blob[] = [];
  await write((chunk) => parts.push(new Blob([chunk])));
  return new File(parts, name, { type });
}

/** Finds a saved model among the files that a user has brought. */
export async function findModel(files: File[]): Promise<number> {
  const starts = files.map((file) => file.slice(0, 1024).arrayBuffer());
  // A file that cannot be read, such as a folder, is reported by name when it is added.
  const read = await Promise.allSettled(starts);
  return read.findIndex((start) => start.status === "fulfilled" && Recipe.isModel(new Uint8Array(start.value)));
}

export async function makeSample(sample: Sample, pictures: File[]): Promise<File[]> {
  using ingredients = await jobOf(pictures);
  return asFiles(sampleFiles(sample, ingredients));
}
