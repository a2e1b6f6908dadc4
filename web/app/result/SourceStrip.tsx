import { lazy } from "../parts/lazy.tsx";
import { Picture, shapeOf } from "../pictures/Picture.tsx";
import type { Result } from "../state/store.ts";
import { sourceLabel } from "./labels.ts";

const TracePlot = lazy(async () => (await import("../signals/TracePlot.tsx")).TracePlot);

interface StripProps {
  result: Result;
  sources: number[];
  /** A copy for small screens, where the source itself has scrolled out of sight. */
  echo?: boolean;
}

/** Sources with no controls, to watch beside whatever is changing them. */
export function SourceStrip({ result, sources, echo }: StripProps) {
  const pictures = result.kind === "pictures";
  return (
    <div class={echo ? "strip echo" : "strip"} data-kind={pictures ? "pictures" : "signals"} aria-hidden={echo}>
      {sources.map((source) => {
        const label = echo ? undefined : sourceLabel(result, source);
        return (
          <figure key={source} style={shapeOf(result)}>
            <div class="frame">
              {pictures ? (
                <Picture result={result} layer={{ kind: "source", source }} label={label} />
              ) : (
                <TracePlot result={result} layers={[{ kind: "source", source }]} label={label} />
              )}
            </div>
            {!echo && <figcaption>{result.model.sources[source].name}</figcaption>}
          </figure>
        );
      })}
    </div>
  );
}
