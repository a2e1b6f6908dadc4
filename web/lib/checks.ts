// What only JavaScript can get wrong: values that it would quietly turn into something else on the way to the core.
import { MinrangeError } from "./errors.ts";
import type { Channel, InputFile } from "./types.ts";

export function checkChannels(channels: readonly Channel[]): readonly Channel[] {
  if (!Array.isArray(channels))
    throw new MinrangeError("input", "Give an array that holds one array for each channel.");
  for (const [index, channel] of channels.entries()) {
    if (!holdsNumbers(channel)) {
      throw new MinrangeError("input", `Channel ${index + 1} must be an array of numbers, with NaN for a gap.`);
    }
  }
  return channels;
}

function holdsNumbers(channel: unknown): boolean {
  if (Array.isArray(channel)) return channel.every((sample) => typeof sample === "number");
  return ArrayBuffer.isView(channel) && "length" in channel && typeof Reflect.get(channel, 0) !== "bigint";
}

export function checkFiles(files: readonly InputFile[]): InputFile[] {
  if (
    !Array.isArray(files) ||
    !files.every((file) => typeof file?.name === "string" && ArrayBuffer.isView(file.bytes))
  ) {
    throw new MinrangeError("input", "Give an array of files, each as { name, bytes } with the bytes in a Uint8Array.");
  }
  return files.map(({ name, bytes }) => ({
    name,
    bytes: new Uint8Array(bytes.buffer, bytes.byteOffset, bytes.byteLength),
  }));
}

export function checkNames(names: readonly string[] | undefined): string[] | undefined {
  if (names === undefined) return undefined;
  if (Array.isArray(names) && names.every((name) => typeof name === "string")) return names;
  throw new MinrangeError("option", "The names must be an array of strings.");
}

/** NaN would reach the core as "not set". */
export function checkSettings<Settings extends object>(settings: Settings): Settings {
  for (const [name, value] of Object.entries(settings)) {
    if (typeof value === "number" && !Number.isFinite(value)) {
      throw new MinrangeError("option", `The option "${name}" must be a finite number.`);
    }
  }
  return settings;
}
