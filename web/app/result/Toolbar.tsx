import type { ComponentChildren } from "preact";
import { Button, Tool } from "../parts/controls.tsx";
import { embedded } from "../state/route.ts";
import { visible, zoomBy } from "../state/sight.ts";
import { marking, sight, type Work } from "../state/store.ts";
import { fitOn } from "../state/work.ts";

interface ToolbarProps {
  work: Work;
  /** What a part of these inputs is called. */
  part: "region" | "time span";
  children?: ComponentChildren;
}

/** The heading of the sources, with the zoom and the choice of a part to fit on. */
export function Toolbar({ work, part, children }: ToolbarProps) {
  const { zoom } = sight.value;
  const toggleMarking = () => {
    marking.value = marking.value ? undefined : {};
  };
  return (
    <>
      <div class="toolbar">
        <h2>Sources</h2>
        {work.region && (
          <Button icon="close" onClick={() => fitOn()}>
            Fit on everything
          </Button>
        )}
        {!embedded && (
          <Button icon="region" aria-pressed={Boolean(marking.value)} onClick={toggleMarking}>
            Fit on a {part}
          </Button>
        )}
        <div class="zoom">
          <Tool icon="minus" label="Zoom out" onClick={() => zoomBy(0.5)} />
          <Button title="Show everything" onClick={() => zoomBy(0)}>
            {zoom === 1 ? "Whole" : `${zoom.toFixed(zoom < 10 ? 1 : 0)}×`}
          </Button>
          <Tool icon="plus" label="Zoom in" onClick={() => zoomBy(2)} />
          {children}
        </div>
      </div>
      {marking.value && (
        <p class="instruction">
          Drag over the {part} to fit on, or zoom in on it. The result will apply to the whole.
          <Button disabled={zoom === 1} onClick={() => fitOn(visible(sight.value))}>
            Use what is in view
          </Button>
        </p>
      )}
    </>
  );
}
