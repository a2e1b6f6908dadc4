// Everything that goes to standard error.
import { writeSync } from "node:fs";
import { isatty } from "node:tty";
import type { Stage, Watcher } from "#core";

const STDERR = 2;
const CLEAR_LINE = "\r\x1b[K";
const LABELS: Record<Stage, string> = {
  reading: "Reading",
  aligning: "Aligning",
  fitting: "Fitting",
  writing: "Writing",
};

let shown = "";

function show(stage: Stage, done: number): void {
  const line = `${LABELS[stage]} ${Math.floor(100 * done)}%`;
  if (line !== shown) writeSync(STDERR, CLEAR_LINE + line);
  shown = line;
}

/** Shows progress on a terminal, and keeps it out of a log. */
export const watcher: Watcher = isatty(STDERR) ? { progress: show } : {};

/** Takes down the progress, and prints a line if there is one. Names from files cannot steer the terminal. */
export function tell(line: string | null | undefined): void {
  if (shown) writeSync(STDERR, CLEAR_LINE);
  shown = "";
  if (line) console.error(line.replace(/\p{Cc}/gu, " "));
}
