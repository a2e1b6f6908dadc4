import type { ExportOptions, Model, Options, ReadOptions, Stage } from "#core";

/** The samples of one mixture, in an array or a typed array. NaN marks a gap. */
export type Channel = ArrayLike<number>;

export interface Progress {
  stage: Stage;
  /** From 0 to 1 within the stage. */
  done: number;
}

/** How a call runs. */
export interface Control {
  onProgress?(progress: Progress): void;
  /** Aborting rejects the call with the signal's reason. */
  signal?: AbortSignal;
  /** Runs the call in a worker of its own. The default is true with a `signal`, since only a worker can be stopped. */
  worker?: boolean;
}

export interface FitOptions extends Options, Control {
  /** A name for each channel, kept in the model. */
  names?: readonly string[];
}

export interface Separation {
  sources: Float32Array<ArrayBuffer>[];
  model: Model;
}

export interface InputFile {
  name: string;
  bytes: Uint8Array;
}

export interface OutputFile {
  name: string;
  mediaType: string;
  bytes: Uint8Array<ArrayBuffer>;
}

export interface FileOptions extends Options, Control {
  /** How to read the files, where the automatic choice is not wanted. */
  read?: ReadOptions;
  /** Which files to write. */
  export?: ExportOptions;
  /** Also rebuilds the inputs without these sources, counted from 0. */
  remove?: number[];
}

export interface FileSeparation {
  files: OutputFile[];
  model: Model;
  /** What was noticed while reading, in plain sentences. */
  notes: string[];
}
