import { Job, type Layer, type Method, type Score, type Setup, Traces, Trial, type Verdict } from "#core";
import { asFiles, jobOf } from "./files.ts";

/** A picture, or the start of a signal. */
export type Tile = ImageData | number[];

export interface Outcome {
  tiles: Tile[];
  score: Score;
  verdict: Verdict;
}

/** Samples drawn of each signal: a few periods of each wave. */
const SAMPLES_SHOWN = 200;
/** Larger than any of a trial's pictures, which are therefore shown whole. */
const LARGEST_SIDE = 1024;

/** Runs the playground. The mixtures are written as files and read back, just as a download of them would be. */
export class Trials {
  private pictures = new Job();
  private current?: { trial: Trial; mixtures: Job };

  async usePictures(files: File[]) {
    const pictures = await jobOf(files);
    this.pictures.free();
    this.pictures = pictures;
  }

  async mix(setup: Setup) {
    const trial = new Trial(setup, this.pictures);
    const files = asFiles(trial.mixtures());
    using truth = await jobOf(asFiles(trial.truth()));
    const mixtures = await jobOf(files);
    for (const old of Object.values(this.current ?? {})) old.free();
    this.current = { trial, mixtures };
    const inputs = setup.shapes.map((_, input): Layer => ({ kind: "input", input }));
    const tiles = (job: Job): Tile[] => (inputs.length ? lines(job, inputs) : job.previews(LARGEST_SIDE, 2));
    return { files, truth: tiles(truth), mixtures: tiles(mixtures) };
  }

  /** Fits the latest mixtures. The outputs come in the order, and with the signs, of the true sources. */
  separate(method: Method): Outcome | undefined {
    if (!this.current) return undefined;
    using job = this.current.mixtures.fork();
    job.fit(this.current.trial.options(method));
    const score = this.current.trial.score(job);
    const { alignment, verdict } = job.summary()?.model ?? {};
    for (const [source, flipped] of score.matches) if (flipped) job.invert(source);
    const layers = score.matches.map(([source]): Layer => ({ kind: "source", source }));
    const whole = alignment && { left: 0, top: 0, step: 1, width: alignment.width, height: alignment.height };
    const tiles = whole ? layers.map((layer) => job.draw(layer, 0, whole, false)) : lines(job, layers);
    return verdict && { tiles, score, verdict };
  }
}

function lines(job: Job, layers: Layer[]): number[][] {
  using traces = new Traces(job);
  // A trace gives each column's two extremes, which here are one and the same sample.
  const { lines } = traces.trace(job, layers, 0, SAMPLES_SHOWN, 2 * SAMPLES_SHOWN);
  return lines.map((line) => line.filter((_, at) => at % 2 === 0) as number[]);
}
