import "./shell.css";
import { Home } from "../gallery/Home.tsx";
import { Icon, Link } from "../parts/controls.tsx";
import { lazy } from "../parts/lazy.tsx";
import { Workspace } from "../result/Workspace.tsx";
import { address, embedded, onResult, query, view } from "../state/route.ts";
import { attempt, result } from "../state/store.ts";
import { openFiles, placeOf } from "../state/work.ts";
import { DropZones } from "./DropZones.tsx";
import { offline } from "./offline.ts";
import { Status } from "./Status.tsx";

const Playground = lazy(async () => (await import("../playground/Playground.tsx")).Playground);

export function App() {
  const working = onResult.value && (result.value ?? attempt.value);
  return (
    <div class="app" data-embedded={embedded || undefined}>
      {!embedded && <Header working={Boolean(working)} />}
      <main>
        {view.value === "playground" ? <Playground /> : working ? <Workspace /> : <Home />}
        <Status />
      </main>
      <Footer />
      {!embedded && <DropZones />}
    </div>
  );
}

function Header({ working }: { working: boolean }) {
  const choose = ({ currentTarget: input }: { currentTarget: HTMLInputElement }) => {
    openFiles([...(input.files ?? [])]);
    // Otherwise choosing the same files again would not count as a change.
    input.value = "";
  };
  return (
    <header class="top">
      <Link to={{}} class="brand">
        <img src="icon.svg" alt="" width="28" height="28" />
        <span>Minrange</span>
      </Link>
      <nav aria-label="Site">
        {result.value && !working && <Link to={placeOf(result.value)}>Your result</Link>}
        {working && <Link to={{}}>Samples</Link>}
        <Link to={{ view: "playground" }} current={view.value === "playground"}>
          Playground
        </Link>
      </nav>
      <label class="button opener">
        <Icon name="open" />
        <span>Open files</span>
        <input id="files" class="unseen" type="file" multiple onChange={choose} />
      </label>
    </header>
  );
}

function Footer() {
  if (embedded) {
    const { embed: _, ...place } = Object.fromEntries(query.value);
    return (
      <footer class="bottom">
        <a href={address(place, false)} target="_blank" rel="noopener">
          Open in Minrange
        </a>
      </footer>
    );
  }
  return (
    <footer class="bottom">
      <span>Minimum-range separation, after Vrins, Lee, Verleysen and Pham (2007).</span>
      {offline.value === "ready" && <span>Ready to work offline.</span>}
      {offline.value === "update" && <span>A new version will start once you have closed every Minrange tab.</span>}
    </footer>
  );
}
