// All the state that views share. The other files of this folder change it, and views only read it.
import { computed, signal } from "@preact/signals";
import type { ErrorKind, Format, Model, Region, Sample } from "#core";
import type { Snapshot } from "../worker/desk.ts";
import type { Progress, Request } from "../worker/protocol.ts";
import type { Thread } from "./thread.ts";

/** A request, and the worker that holds its files. */
export interface Work {
  thread: Thread;
  request: Request;
  sample?: Sample;
  /** The part that is fitted on, as it lies on screen. */
  region?: Region;
}

export interface Result extends Work, Snapshot {
  /** The model before any edit. It stays the same object for as long as the fit stands. */
  original: Model;
  steps: number[][][];
}

export interface Notice {
  text: string;
  tone: "problem" | "news";
  kind?: ErrorKind;
}

/** What is in sight in every linked pane: its centre, as fractions of the whole, and its magnification. */
export interface Sight {
  x: number;
  y: number;
  zoom: number;
}

export const WHOLE: Sight = { x: 0.5, y: 0.5, zoom: 1 };

/** The last result that succeeded. A later failure leaves it alone. */
export const result = signal<Result>();
/** Work that is under way, or that was refused and may yet be put right. */
export const attempt = signal<Work>();
export const busy = signal<{ progress: Progress; cancel(): void }>();
export const notice = signal<Notice>();
/** The input pictures of new work, to look at while it runs. */
export const previews = signal<ImageData[]>([]);

export const sight = signal(WHOLE);
export const frame = signal(0);
export const format = signal<Format>();
/** Whether a drag marks the part to fit on, and the part marked so far. */
export const marking = signal<{ region?: Region }>();

/** An attempt on other files than the result's. */
export const newcomer = computed(() => (attempt.value?.thread === result.value?.thread ? undefined : attempt.value));
/** What the result's controls show: the user's latest choices, even before they have borne fruit. */
export const chosen = computed<Work | undefined>(() =>
  newcomer.value ? result.value : (attempt.value ?? result.value),
);
