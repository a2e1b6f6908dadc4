import type { ComponentChildren } from "preact";
import { Entry, Tool } from "../parts/controls.tsx";
import { edit, toggleRemoved } from "../state/edits.ts";
import { embedded } from "../state/route.ts";
import { saveOne } from "../state/saving.ts";
import { frame, type Result } from "../state/store.ts";

const ROLES = { source: "", noise: "looks like noise", residual: "residual" };

/** A source's name, and what can be done to any source. */
export function SourceBar({
  result,
  source,
  children,
}: {
  result: Result;
  source: number;
  children: ComponentChildren;
}) {
  const { name, role } = result.model.sources[source];
  const [which, removed] = [`source ${source + 1}`, result.removed.includes(source)];
  const badge = removed ? "removed" : ROLES[role];
  return (
    <div class="bar">
      <Entry
        class="name"
        aria-label={`Name of ${which}`}
        title="Rename"
        maxLength={80}
        text={name}
        onCommit={(text) => edit(["rename", source, text])}
      />
      {badge && <span class="badge">{badge}</span>}
      <div class="tools">
        {children}
        <Tool
          icon={result.kind === "pictures" ? "invert" : "flip"}
          label={`Invert ${which}`}
          onClick={() => edit(["invert", source])}
        />
        <Tool
          icon="erase"
          label={`Remove ${which} from the inputs`}
          pressed={removed}
          onClick={() => toggleRemoved(source)}
        />
        {!embedded && result.kind !== "table" && (
          <Tool icon="save" label={`Download ${which}`} onClick={() => saveOne({ source, frame: frame.value })} />
        )}
      </div>
    </div>
  );
}
