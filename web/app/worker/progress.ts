import type { Watcher } from "#core";
import type { Progress } from "./protocol.ts";

/** Milliseconds between reports. The page cannot show them any faster. */
const INTERVAL = 40;
let reported = 0;

/** Reports to the page on step `index` of `count` equal steps. */
export function watcher(index = 0, count = 1): Watcher {
  return {
    progress(stage, done) {
      if (performance.now() - reported < INTERVAL) return;
      reported = performance.now();
      self.postMessage({ progress: { stage, done: (index + done) / count } satisfies Progress });
    },
  };
}
