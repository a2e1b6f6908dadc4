// A browser compiles WebAssembly when it first runs, and optimises it only later. All workers share what it has made.
import { effect } from "@preact/signals";
import { ingredients } from "../gallery/catalogue.ts";
import { busy } from "./store.ts";
import { Thread } from "./thread.ts";

/** Separates a sample unseen, so that the visitor's first job is as quick as later ones. Real work ends it at once. */
export async function rehearse(): Promise<void> {
  const interrupted = new AbortController();
  const unwatch = effect(() => void (busy.value && interrupted.abort()));
  try {
    const pictures = await ingredients("reflection");
    const rehearsal = Thread.once((calls) => calls.rehearse(pictures), interrupted.signal);
    Thread.warm();
    await rehearsal;
  } catch {
    // Whatever went wrong is reported when real work meets it.
  } finally {
    unwatch();
  }
}
