import { readFileSync } from "node:fs";

/** From a file of float64 samples, stored channel by channel. */
export function readChannels(path, count) {
  const samples = new Float64Array(new Uint8Array(readFileSync(path)).buffer);
  const length = samples.length / count;
  return Array.from({ length: count }, (_, i) => samples.slice(i * length, (i + 1) * length));
}
