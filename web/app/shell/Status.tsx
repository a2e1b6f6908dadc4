import { useEffect } from "preact/hooks";
import type { Stage } from "#core";
import { Button, Icon, Tool } from "../parts/controls.tsx";
import { HEADLINES } from "../result/Verdict.tsx";
import { onResult } from "../state/route.ts";
import { attempt, busy, newcomer, notice, result } from "../state/store.ts";
import { dismiss } from "../state/work.ts";

const STAGES: Record<Stage, string> = {
  reading: "Reading the files",
  aligning: "Lining up the pictures",
  fitting: "Separating",
  writing: "Writing",
};

/** Milliseconds for which good news stays on screen. */
const NEWS_LIFE = 4000;

/** Progress and messages, which float over whatever view is open. */
export function Status() {
  const [task, made] = [busy.value, result.value];
  const done =
    made && !attempt.value && `${made.model.sources.length} sources. ${HEADLINES[made.model.verdict.level]}.`;
  return (
    <div class="status">
      <p class="unseen" role="status">
        {task ? STAGES[task.progress.stage] : done}
      </p>
      {task && (
        <div class="toast busy">
          <span>{STAGES[task.progress.stage]}…</span>
          {task.progress.done > 0 ? (
            <progress aria-label="Progress" value={task.progress.done} />
          ) : (
            <progress key="unknown" aria-label="Progress" />
          )}
          <Button onClick={task.cancel}>Cancel</Button>
        </div>
      )}
      {!(newcomer.value && onResult.value) && <Message />}
    </div>
  );
}

export function Message() {
  const shown = notice.value;
  const clear = () => {
    if (attempt.value && !busy.value) dismiss();
    else notice.value = undefined;
  };
  useEffect(() => {
    const timer = shown?.tone === "news" && !attempt.value ? setTimeout(clear, NEWS_LIFE) : undefined;
    return () => clearTimeout(timer);
  }, [shown]);
  if (!shown) return null;
  return (
    <div class="toast" data-tone={shown.tone}>
      <Icon name={shown.tone === "news" ? "check" : "warn"} />
      <p role={shown.tone === "news" ? "status" : "alert"}>{shown.text}</p>
      <Tool icon="close" label="Dismiss" onClick={clear} />
    </div>
  );
}
