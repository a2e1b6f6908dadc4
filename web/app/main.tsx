import "./styles/base.css";
import { effect, untracked } from "@preact/signals";
import { render } from "preact";
import { isSample } from "./gallery/catalogue.ts";
import { App } from "./shell/App.tsx";
import { keepOffline } from "./shell/offline.ts";
import { rehearse } from "./state/rehearsal.ts";
import { go, query, view } from "./state/route.ts";
import { attempt, result } from "./state/store.ts";
import { stop, tell } from "./state/tasks.ts";
import { Thread } from "./state/thread.ts";
import { dismiss, openSample } from "./state/work.ts";

/** The smallest module that uses SIMD: one function that returns a vector. */
const SIMD_PROBE = [
  0, 97, 115, 109, 1, 0, 0, 0, 1, 5, 1, 96, 0, 1, 123, 3, 2, 1, 0, 10, 8, 1, 6, 0, 65, 0, 253, 15, 11,
];

const root = document.getElementById("app") as HTMLElement;

if (typeof WebAssembly === "object" && WebAssembly.validate(new Uint8Array(SIMD_PROBE))) {
  effect(() => {
    const id = query.value.get("sample");
    if (id !== null) untracked(() => showSample(id));
  });
  render(<App />, root);
  // The separator is fetched once the first screen is up, while the visitor is still reading it.
  addEventListener("load", () => {
    setTimeout(Thread.warm);
    if (view.value === "home") setTimeout(rehearse);
    setTimeout(keepOffline);
  });
} else {
  render(
    <main class="unsupported">
      <h1>This browser cannot run Minrange</h1>
      <p role="alert">
        It needs WebAssembly SIMD, which is missing or switched off here. A current Chrome, Edge, Firefox or Safari has
        it.
      </p>
    </main>,
    root,
  );
}

function showSample(id: string): void {
  if (!isSample(id)) {
    go({}, { replace: true });
    tell(`There is no sample called “${id}”.`, "problem");
  } else if (result.value?.sample !== id) {
    if (attempt.value?.sample !== id) openSample(id);
  } else if (attempt.value && attempt.value.sample !== id) {
    stop();
    dismiss();
  }
}
