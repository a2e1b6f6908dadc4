/// <reference lib="esnext.disposable" preserve="true" />
/**
 * Unmixes pictures and signals: `sources = unmixing x (channels - mean)`.
 * @module
 */
import type { BatchOptions, Inspection, Model, ReadOptions } from "#core";
import { checkChannels, checkFiles, checkNames, checkSettings } from "./checks.ts";
import { run } from "./run.ts";
import type { Channel, Control, FileOptions, FileSeparation, FitOptions, InputFile, Separation } from "./types.ts";

export type {
  ErrorKind,
  Estimator,
  ExportOptions,
  Format,
  Inspection,
  Method,
  Model,
  Options,
  ReadOptions,
  Region,
  Stage,
  Tone,
  Verdict,
} from "#core";
export { MinrangeError } from "./errors.ts";
export { init } from "./run.ts";
export type * from "./types.ts";

/** Fits a model to the channels and gives their sources. */
export async function separate(channels: readonly Channel[], options: FitOptions = {}): Promise<Separation> {
  const { names, ...fit } = settings(options);
  return run("separate", options, checkChannels(channels), checkNames(names), fit);
}

/** Fits a model to the channels. */
export async function fit(channels: readonly Channel[], options: FitOptions = {}): Promise<Model> {
  const { names, ...fit } = settings(options);
  return run("fit", options, checkChannels(channels), checkNames(names), fit);
}

/** The sources of any channels that are mixed as the model's were, given in the same order. */
export async function transform(
  model: Model,
  channels: readonly Channel[],
  control: Control = {},
): Promise<Float32Array<ArrayBuffer>[]> {
  return run("transform", control, model, checkChannels(channels));
}

/** Mixes sources again: `mean + mixing x sources`. */
export async function inverseTransform(
  model: Model,
  sources: readonly Channel[],
  control: Control = {},
): Promise<Float64Array<ArrayBuffer>[]> {
  return run("inverseTransform", control, model, checkChannels(sources));
}

/** The channels less what some sources, counted from 0, add to them. Nothing else changes. */
export async function remove(
  model: Model,
  channels: readonly Channel[],
  sources: readonly number[],
  control: Control = {},
): Promise<Float64Array<ArrayBuffer>[]> {
  return run("remove", control, model, checkChannels(channels), sources);
}

/** Separates pictures, tables or sound, and gives the files that `minrange separate` would write. */
export async function separateFiles(files: readonly InputFile[], options: FileOptions = {}): Promise<FileSeparation> {
  return run("separateFiles", options, checkFiles(files), fileSettings(options));
}

/** Applies a model, or a file that holds a model or a known mixing matrix, to each group of files. */
export async function applyToFiles(
  model: Model | InputFile,
  files: readonly InputFile[],
  options: FileOptions = {},
): Promise<FileSeparation[]> {
  const file =
    "bytes" in Object(model)
      ? checkFiles([model as InputFile])[0]
      : { name: "The model", bytes: new TextEncoder().encode(JSON.stringify(model)) };
  return run("applyToFiles", options, file, checkFiles(files), fileSettings(options));
}

/** How the files would be read. */
export async function inspectFiles(
  files: readonly InputFile[],
  options: ReadOptions & Control = {},
): Promise<Inspection> {
  return run("inspectFiles", options, checkFiles(files), settings(options));
}

/** The options that are meant for the core. */
function settings<All extends Control>({ onProgress, signal, worker, ...rest }: All): Omit<All, keyof Control> {
  return checkSettings(rest);
}

function fileSettings(options: FileOptions): Required<BatchOptions> {
  const { read = {}, export: wanted = {}, remove, ...fit } = settings(options);
  return { read, fit, export: { rebuilt: remove !== undefined, ...wanted }, removed: remove ?? [] };
}
