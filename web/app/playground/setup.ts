// A set-up lives in the address, so that a link reproduces it.
import type { Setup, Shape } from "#core";
import type { Place } from "../state/route.ts";

export const SHAPES: Record<Shape, string> = {
  sine: "Sine wave",
  square: "Square wave",
  sawtooth: "Sawtooth",
  heartbeat: "Heartbeat",
  uniform: "Uniform noise",
  linear: "Linear noise",
  triangular: "Triangular noise",
  "v-shape": "V-shaped noise",
  "bi-uniform": "Bi-uniform noise",
  laplace: "Heavy tails (Laplace)",
  gaussian: "Gaussian noise",
};

const PLAIN: Setup = {
  shapes: ["sine", "uniform"],
  mixing: [1, 0.6, 0.45, 1],
  length: 2000,
  noise: 0,
  correlation: 0,
  quality: 100,
  seed: 1,
};

export const PRESETS: [title: string, setup: Setup, lesson: string][] = [
  ["Bounded signals", PLAIN, "Sources with sharp bounds are what the range is made for."],
  ["Pictures", { ...PLAIN, shapes: [] }, "Two photographs are never quite uncorrelated, which AVOSICA has to assume."],
  ["JPEG", { ...PLAIN, shapes: [], quality: 60 }, "Compression blurs the bounds. Auto turns to the pictures’ edges."],
  [
    "Correlated",
    { ...PLAIN, shapes: ["uniform", "sine"], correlation: 0.5 },
    "AVOSICA keeps its outputs uncorrelated. Range does not need to.",
  ],
  ["Noisy", { ...PLAIN, noise: 0.15 }, "Noise rounds off the bounds, so more samples must be averaged at each end."],
  [
    "Heavy tails",
    { ...PLAIN, shapes: ["laplace", "laplace"] },
    "The paper’s own failure case: with no bounds, the range is set by a few stray samples.",
  ],
];

const NUMBERS = ["length", "noise", "correlation", "quality", "seed"] as const;

/** The core checks the values, and says what is wrong with any that were edited by hand. */
export function setupOf(query: URLSearchParams): Setup {
  const [sources, mixing] = [query.get("sources")?.split(","), query.get("mixing")?.split(",")];
  const setup = { ...PLAIN, mixing: mixing?.map(Number) ?? PLAIN.mixing };
  if (sources) setup.shapes = sources[0] === "pictures" ? [] : (sources as Shape[]);
  for (const name of NUMBERS) setup[name] = Number(query.get(name) ?? PLAIN[name]);
  return setup;
}

export function placeOf(setup: Setup): Place {
  const numbers = Object.fromEntries(NUMBERS.map((name) => [name, String(setup[name])]));
  return { view: "playground", sources: String(setup.shapes) || "pictures", mixing: String(setup.mixing), ...numbers };
}

/** The same set-up with other sources. A matrix that no longer suits them starts again. */
export function withShapes(setup: Setup, shapes: Shape[]): Setup {
  const count = shapes.length || 2;
  const weight = (_: unknown, at: number) => (at % (count + 1) === 0 ? 1 : [0.6, 0.45, 0.3][at % 3]);
  const suits = setup.mixing.length === count * count && (shapes.length > 0 || Math.min(...setup.mixing) >= 0);
  return { ...setup, shapes, mixing: suits ? setup.mixing : Array.from({ length: count * count }, weight) };
}
