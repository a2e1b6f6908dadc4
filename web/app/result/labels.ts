import type { Result } from "../state/store.ts";

/** The accessible name of a source's canvas. It always begins with the source's number. */
export function sourceLabel({ model }: Result, source: number): string {
  const [number, { name }] = [`Source ${source + 1}`, model.sources[source]];
  return name === number ? number : `${number}: ${name}`;
}

export function inputLabel({ model, removed }: Result, input: number): string {
  return `${removed.length ? "Rebuilt input" : "Input"} ${input + 1}: ${model.channels[input]}`;
}

export function inputsTitle({ model, removed }: Result): string {
  if (removed.length === 0) return "Inputs";
  const names = removed.map((source) => model.sources[source].name);
  return `Inputs without ${names.length > 2 ? `${names.length} sources` : names.join(" and ")}`;
}
