// Seeded mixtures whose sources are known, and the files that hold them.
import { PNG } from "pngjs";

export const MIXING = [
  [0.7, 0.3],
  [0.35, 0.65],
];

export function random(seed) {
  let state = Math.imul(seed + 1, 0x9e3779b9) | 1;
  return () => {
    state ^= state << 13;
    state ^= state >>> 17;
    state ^= state << 5;
    return (state >>> 0) / 2 ** 32;
  };
}

export function mix(matrix, sources) {
  return matrix.map((row) =>
    Float64Array.from(sources[0], (_, i) => row.reduce((sum, a, j) => sum + a * sources[j][i], 0)),
  );
}

export function signals({ length = 4000, seed = 0, matrix = MIXING } = {}) {
  const next = random(seed);
  const sources = matrix[0].map(() => Float64Array.from({ length }, () => next() - 0.5));
  return { sources, channels: mix(matrix, sources) };
}

/** Two grey scenes of overlapping rectangles, and their mixtures as 8-bit PNG files. */
export function pictures({ width = 240, height = 180, seed = 0 } = {}) {
  const next = random(seed);
  const sources = [0, 1].map(() => {
    const scene = new Float64Array(width * height).fill(128);
    for (let patch = 0; patch < 150; patch++) {
      const [left, top] = [Math.floor(next() * width), Math.floor(next() * height)];
      const right = Math.min(width, left + 3 + Math.floor((next() * width) / 5));
      const bottom = Math.min(height, top + 3 + Math.floor((next() * height) / 5));
      const shade = 10 + 235 * next();
      for (let y = top; y < bottom; y++) scene.fill(shade, y * width + left, y * width + right);
    }
    return scene;
  });
  const channels = mix(MIXING, sources).map((channel) => channel.map(Math.round));
  return { sources, channels, files: channels.map((channel) => png([channel], width, height)) };
}

/** One plane gives a grey picture, and three a colour one. */
export function png(planes, width, height) {
  const data = Buffer.from(Array.from(planes[0]).flatMap((_, i) => planes.map((plane) => plane[i])));
  const colorType = planes.length === 1 ? 0 : 2;
  return PNG.sync.write({ width, height, data }, { colorType, inputColorType: colorType, inputHasAlpha: false });
}

export function readPng(bytes) {
  const { width, height, depth, data } = PNG.sync.read(Buffer.from(bytes));
  const planes = [0, 1, 2].map((plane) => Float64Array.from({ length: width * height }, (_, i) => data[4 * i + plane]));
  return { width, height, depth, planes, grey: planes[0] };
}

export function csv(columns) {
  const values = Object.values(columns);
  const rows = Array.from(values[0], (_, row) => values.map((column) => column[row]).join(","));
  return `${[Object.keys(columns).join(","), ...rows].join("\n")}\n`;
}

export function readCsv(text) {
  const [header, ...rows] = String(text)
    .trimEnd()
    .split(/\r?\n/)
    .map((line) => line.split(","));
  return Object.fromEntries(header.map((name, i) => [name, rows.map((row) => Number.parseFloat(row[i]))]));
}

/** 16-bit sound, from samples between -1 and 1. */
export function wav(channels, rate = 8000) {
  const samples = Int16Array.from(
    Array.from(channels[0]).flatMap((_, i) => channels.map((c) => Math.round(c[i] * 32767))),
  );
  const header = Buffer.from("RIFF....WAVEfmt ....................data....");
  header.writeUInt32LE(36 + samples.byteLength, 4);
  header.writeUInt32LE(16, 16);
  header.writeUInt16LE(1, 20);
  header.writeUInt16LE(channels.length, 22);
  header.writeUInt32LE(rate, 24);
  header.writeUInt32LE(rate * channels.length * 2, 28);
  header.writeUInt16LE(channels.length * 2, 32);
  header.writeUInt16LE(16, 34);
  header.writeUInt32LE(samples.byteLength, 40);
  return Buffer.concat([header, Buffer.from(samples.buffer)]);
}

/** Reads mono sound of 8 or 16 bits. */
export function readWav(bytes) {
  const data = bytes.subarray(bytes.indexOf("data") + 8);
  const samples =
    bytes.readUInt16LE(34) === 8
      ? Array.from(data, (sample) => sample / 128 - 1)
      : Array.from({ length: data.length >> 1 }, (_, i) => data.readInt16LE(2 * i) / 32768);
  return { rate: bytes.readUInt32LE(24), samples };
}

export function correlation(a, b) {
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const [meanA, meanB] = [mean(a), mean(b)];
  let [ab, aa, bb] = [0, 0, 0];
  for (let i = 0; i < a.length; i++) {
    ab += (a[i] - meanA) * (b[i] - meanB);
    aa += (a[i] - meanA) ** 2;
    bb += (b[i] - meanB) ** 2;
  }
  return ab / Math.sqrt(aa * bb);
}

/** How well the worst-served true source is matched. The mixtures themselves score about 0.9. */
export function recovery(found, truths) {
  return Math.min(...truths.map((truth) => Math.max(...found.map((output) => correlation(output, truth)))));
}

export function largestDifference(a, b) {
  if (a.length !== b.length) return Number.POSITIVE_INFINITY;
  return Array.from(a).reduce((largest, value, i) => Math.max(largest, Math.abs(value - b[i])), 0);
}
