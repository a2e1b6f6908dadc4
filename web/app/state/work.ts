// From files to a result. New files get a new worker, so the memory of the old ones goes when theirs is ended.
import { batch } from "@preact/signals";
import { transfer } from "comlink";
import type { Region, Sample } from "#core";
import { ingredients } from "../gallery/catalogue.ts";
import type { Held, Request } from "../worker/protocol.ts";
import { revive } from "./recovery.ts";
import { go, view } from "./route.ts";
import type { Result, Work } from "./store.ts";
import { attempt, chosen, format, frame, marking, notice, previews, result, sight, WHOLE } from "./store.ts";
import { perform, type Task, tell } from "./tasks.ts";
import { Thread } from "./thread.ts";

/** Milliseconds. A result that comes sooner would only be held up by previews. */
const PATIENCE = 400;

let filesHeld = 0;

export function openFiles(files: File[]): void {
  if (files.length === 0) return;
  const earlier = attempt.value ?? result.value;
  go({ view: "result" }, { replace: view.value === "result" });
  run(blank(), async (work) => {
    const waiting = earlier?.request.files.length === 0 ? earlier.request.recipe : undefined;
    const { inputs, recipe = waiting } = await sorted(work.thread, files);
    // A model on its own is meant for the files that are open.
    if (inputs.length === 0 && earlier) return { ...earlier, request: { ...earlier.request, recipe } };
    return { ...work, request: { ...work.request, files: inputs, recipe } };
  });
}

export function openSample(sample: Sample): void {
  run({ ...blank(), sample }, async (work) => {
    const pictures = await ingredients(sample);
    const files = await work.thread.call((calls) => calls.makeSample(sample, pictures));
    return { ...work, request: { ...work.request, files: files.map(hold) } };
  });
}

export function addFiles(work: Work, files: File[]): void {
  if (files.length === 0) return;
  run(work, async (work) => {
    const { inputs, recipe = work.request.recipe } = await sorted(work.thread, files);
    const added = inputs.length ? withFiles(work, [...work.request.files, ...inputs]) : work;
    return { ...added, request: { ...added.request, recipe } };
  });
}

export function setFiles(work: Work, files: Held[]): void {
  run(withFiles(work, files));
}

export function revise(work: Work, changes: Partial<Request>): void {
  run({ ...work, request: { ...work.request, ...changes } });
}

/** Fits on a part of what is shown, or with none on all of it. */
export function fitOn(region?: Region): void {
  marking.value = undefined;
  if (!chosen.value) return;
  run(chosen.value, async (work) => {
    const fitted = region && (await work.thread.call(({ desk }) => desk.fittedRegion(region)));
    const options = { ...work.request.options, region: fitted };
    return { ...work, region, request: { ...work.request, options, recipe: undefined } };
  });
}

/** Gives up the attempt, and goes back to the last result. */
export function dismiss(): void {
  notice.value = undefined;
  setAttempt(undefined);
  if (view.value === "result") go(result.value ? placeOf(result.value) : {}, { replace: true });
}

export function placeOf({ sample }: Work) {
  return sample ? { sample } : { view: "result" };
}

function blank(): Work {
  return { thread: Thread.take(), request: { files: [], read: {}, options: {} } };
}

function hold(file: File): Held {
  return { id: filesHeld++, file };
}

async function sorted(thread: Thread, files: File[]): Promise<{ inputs: Held[]; recipe?: File }> {
  const media = files.every(({ type }) => /^(image|audio)\//.test(type));
  const model = media ? -1 : await thread.call((calls) => calls.findModel(files));
  return { inputs: files.filter((_, index) => index !== model).map(hold), recipe: files[model] };
}

/** A choice of columns or planes was made for the files as they were, and other files are no longer the sample. */
function withFiles(work: Work, files: Held[]): Work {
  const same = files.length === work.request.files.length;
  const read = same ? work.request.read : { ...work.request.read, columns: undefined, colourPlanes: false };
  return { ...work, sample: same ? work.sample : undefined, request: { ...work.request, files, read } };
}

/** Ends every worker that is no longer the attempt's or the result's. */
function setAttempt(work: Work | undefined, made = result.value): void {
  const before = [attempt.value?.thread, result.value?.thread];
  batch(() => {
    if (work?.thread !== attempt.value?.thread) previews.value = [];
    attempt.value = work;
    result.value = made;
  });
  for (const thread of before) if (thread !== work?.thread && thread !== made?.thread) thread?.retire();
}

/** `complete` finishes the request, where that takes a worker. */
function run(start: Work, complete = async (work: Work) => work): void {
  const alive = ({ thread, request, sample, region }: Work): Work => {
    return { thread: thread.ended ? Thread.take() : thread, request, sample, region };
  };
  const separateAll = async (task: Task) => {
    const begun = alive(start);
    setAttempt(begun);
    const completed = await complete(begun);
    task.signal.throwIfAborted();
    const work = alive(completed);
    setAttempt(work);
    if (view.value === "result") go(placeOf(work), { replace: true });
    if (work.request.files.length === 0) return tell("Now add the files to which this model should be applied.");
    const made = await separate(work, task);
    // Once the worker has taken a result the page must follow, even if a newer attempt has begun.
    if (!work.thread.ended) adopt(made, attempt.value === work ? undefined : attempt.value);
  };
  perform("reading", separateAll, dismiss);
}

/** Shows the inputs if they are refused, or if their result is not there in a moment. */
async function separate(work: Work, task: Task): Promise<Result> {
  const { thread, request } = work;
  const due = performance.now() + PATIENCE;
  thread.onProgress = task.onProgress;
  const loading = thread.call(({ desk }) => desk.load(request));
  Thread.warm();
  await loading;
  task.signal.throwIfAborted();

  let drawing: Promise<ImageData[]> | undefined;
  const show = async () => {
    drawing ??= thread.call(({ desk }) => desk.previews(request)).catch(() => []);
    const pictures = await drawing;
    if (!task.signal.aborted) previews.value = pictures;
  };
  const left = due - performance.now();
  const timer = left > 0 ? setTimeout(show, left) : void show();
  try {
    return await solve(work, task);
  } catch (error) {
    if (!task.signal.aborted) await show();
    throw error;
  } finally {
    clearTimeout(timer);
  }
}

async function solve(work: Work, { signal, onProgress }: Task): Promise<Result> {
  const { thread, request } = work;
  const { recipe } = request;
  if (recipe) {
    const snapshot = await thread.call(({ desk }) => desk.applyRecipe(request, recipe));
    return { ...work, ...snapshot, original: snapshot.model, steps: [] };
  }
  const problem = await thread.call(({ desk }) => desk.problem(request));
  const buffers = [problem.task, ...problem.channels].map(({ buffer }) => buffer);
  onProgress({ stage: "fitting", done: 0 });
  const { model, steps } = await Thread.once((calls) => calls.fit(transfer(problem, buffers)), signal, onProgress);
  signal.throwIfAborted();
  const snapshot = await thread.call(({ desk }) => desk.accept(request, model));
  return { ...work, ...snapshot, original: snapshot.model, steps };
}

function adopt(made: Result, pending?: Work): void {
  batch(() => {
    if (made.thread !== result.value?.thread) {
      sight.value = WHOLE;
      marking.value = undefined;
    }
    if (format.value && !made.formats.includes(format.value)) format.value = undefined;
    if (frame.value >= made.frames) frame.value = 0;
    made.thread.onCrash = () => revive({ crashed: true });
    setAttempt(pending, made);
  });
}
