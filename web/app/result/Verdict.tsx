import type { Estimator, Level } from "#core";
import { Button, Icon } from "../parts/controls.tsx";
import { edit } from "../state/edits.ts";
import type { Result } from "../state/store.ts";

export const HEADLINES: Record<Level, string> = {
  good: "Good result",
  doubtful: "Doubtful result",
  failed: "Could not be separated",
};

/** A fit on edges is described by the model itself, with its block size. */
const FITS: Partial<Record<Estimator, string>> = {
  range: "Fitted by making the range of every source as small as it can be",
  deflation: "Fitted by making the range of one source after another as small as it can be",
  learned: "Fitted by learning how the values of each source are spread",
};

/** A longer account starts folded, to keep the matrix in sight. */
const LONGEST_OPEN = 5;

export function Verdict({ result: { model, original, notes, edited, request } }: { result: Result }) {
  const { level, reasons } = model.verdict;
  const overruled = String(reasons) !== String(original.verdict.reasons);
  const fit = model.estimator && FITS[model.estimator];
  const how = request.recipe
    ? `Applied ${request.recipe.name}, with no new fit.`
    : fit && `${fit}${model.m ? ` (m = ${model.m})` : ""}.`;
  const done = [...notes, ...original.preparation, ...(how ? [how] : [])];
  const list = (
    <ul aria-label="What was done">
      {done.map((sentence) => (
        <li key={sentence}>{sentence}</li>
      ))}
    </ul>
  );
  return (
    <section class="card verdict" data-level={level} data-fitted={original.verdict.level} aria-label="Verdict">
      <h2>
        <Icon name={level === "good" ? "check" : "warn"} />
        {overruled ? "Edited" : HEADLINES[level]}
        {edited && (
          <Button icon="reset" onClick={() => edit(["reset"])}>
            Reset
          </Button>
        )}
      </h2>
      {/* The fit's own text keeps its room under an edit, so that nothing moves beneath the hand that is dragging. */}
      <div class="findings">
        <div data-overruled={overruled || undefined}>
          {original.verdict.reasons.map((reason) => (
            <p key={reason}>{reason}</p>
          ))}
          {done.length > LONGEST_OPEN ? (
            <details>
              <summary>What was done</summary>
              {list}
            </details>
          ) : (
            list
          )}
        </div>
        {overruled && <p>{reasons.join(" ")}</p>}
      </div>
    </section>
  );
}
