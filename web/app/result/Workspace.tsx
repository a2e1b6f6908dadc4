import "./result.css";
import { SAMPLES } from "../gallery/catalogue.ts";
import { Button, Link } from "../parts/controls.tsx";
import { useLaterFrame } from "../parts/hooks.ts";
import { lazy } from "../parts/lazy.tsx";
import { Pictures } from "../pictures/Pictures.tsx";
import { edit } from "../state/edits.ts";
import { embedded, view } from "../state/route.ts";
import { saveAll } from "../state/saving.ts";
import { attempt, busy, chosen, newcomer, type Result, result } from "../state/store.ts";
import { placeOf } from "../state/work.ts";
import { Downloads } from "./Downloads.tsx";
import { Matrices } from "./Matrices.tsx";
import { Newcomer } from "./Newcomer.tsx";
import { Settings } from "./Settings.tsx";
import { Verdict } from "./Verdict.tsx";

const Signals = lazy(async () => (await import("../signals/Signals.tsx")).Signals);
const Geometry = lazy(async () => (await import("../geometry/Geometry.tsx")).Geometry);

export function Workspace() {
  const [pending, made] = [newcomer.value, result.value];
  // The old result steps aside for new files, and comes back if they are refused.
  const shown = made && !(pending && busy.value);
  return (
    <>
      {pending && <Newcomer work={pending} alone={!shown} />}
      {shown && <Outcome key={made.thread} result={made} />}
    </>
  );
}

function Outcome({ result }: { result: Result }) {
  const sample = result.sample && SAMPLES[result.sample];
  const geometry = view.value === "geometry";
  const ready = useLaterFrame();
  const work = chosen.value ?? result;
  const View = geometry ? Geometry : result.kind === "pictures" ? Pictures : Signals;
  return (
    <div class="workspace">
      <div class="titles">
        <div>
          <h1>{sample?.title ?? result.request.files.map(({ file }) => file.name).join(", ")}</h1>
          {sample && <p>{sample.origin}</p>}
        </div>
        {embedded && (
          <Button icon="reset" disabled={!result.edited} onClick={() => edit(["reset"])}>
            Reset
          </Button>
        )}
        <nav class="segments" aria-label="Views of the result">
          <Link to={placeOf(result)} current={!geometry}>
            Sources
          </Link>
          <Link to={{ sample: result.sample, view: "geometry" }} current={geometry}>
            Geometry
          </Link>
        </nav>
        {!embedded && (
          <Button class="primary" icon="save" onClick={saveAll}>
            Download all
          </Button>
        )}
      </div>
      {!embedded && <Verdict result={result} />}
      <div class="stage" aria-busy={Boolean(busy.value && attempt.value)}>
        <View result={result} work={work} />
      </div>
      {!embedded && (
        <div class="panels">
          <Matrices result={result} />
          {ready && <Settings result={result} work={work} />}
          {ready && <Downloads result={result} />}
        </div>
      )}
    </div>
  );
}
