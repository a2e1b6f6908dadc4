// Work that is given to a worker of its own, because ending that worker is the only way to stop it.
import { Batch, type BatchOptions, type Problem, Recipe, solve, Zip } from "#core";
import { Desk } from "./desk.ts";
import { contents, decodedByBrowser, makeSample, written } from "./files.ts";
import { watcher } from "./progress.ts";

/** Numbers kept from the solver's steps. Past this, a replay of a large problem shows fewer of them. */
const MOST_STEP_ENTRIES = 50_000;
const MOST_STEPS = 120;

export function fit(problem: Problem) {
  const all: number[][][] = [];
  const model = solve(problem, { ...watcher(), step: (unmixing) => all.push(unmixing) });
  const most = Math.min(MOST_STEPS, Math.ceil(MOST_STEP_ENTRIES / model.unmixing.flat().length));
  const stride = Math.ceil(all.length / most);
  return { model, steps: all.filter((_, index) => index % stride === 0) };
}

/** Goes through the first sample from files to pixels, and keeps nothing. */
export async function rehearse(pictures: File[]): Promise<void> {
  const files = (await makeSample("reflection", pictures)).map((file, id) => ({ id, file }));
  const [desk, request] = [new Desk(), { files, read: {}, options: {} }];
  const [{ width, height }] = await desk.previews(request);
  await desk.accept(request, solve(await desk.problem(request)));
  desk.draw({ kind: "source", source: 0 }, 0, { left: 0, top: 0, step: 1, width, height }, false);
}

export function applyToBatch(model: File, files: File[], options: BatchOptions): Promise<File> {
  return written("minrange-batch.zip", "application/zip", async (sink) => {
    const batch = new Batch(new Recipe(model.name, contents(model)), files.length, options);
    const zip = new Zip(sink);
    for (const [index, file] of files.entries()) {
      const progress = watcher(index, files.length);
      const add = async (blob: Blob) => batch.add(file.name, contents(blob), progress);
      const transcoded = async (error: unknown) => (await decodedByBrowser(file, error)).canvas.convertToBlob();
      using job = await add(file).catch((error) => transcoded(error).then(add));
      if (job) for (const output of batch.exports(job)) zip.add(job, output, progress);
    }
    zip.finish();
  });
}
