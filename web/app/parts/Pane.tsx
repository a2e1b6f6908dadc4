// A window on a picture or a signal. Every pane shows the same part, and any of them can change which.
import { computed } from "@preact/signals";
import type { ComponentChildren } from "preact";
import { useRef } from "preact/hooks";
import type { Region } from "#core";
import { clamp, panBy, visible, zoomBy } from "../state/sight.ts";
import { chosen, marking, sight } from "../state/store.ts";
import { fitOn } from "../state/work.ts";
import { drag, placeIn } from "./drag.ts";

/** A marked part narrower than this share of the pane was a click. */
const LEAST_DRAG = 0.02;
/** Pixels of scrolling that multiply the magnification by e. */
const WHEEL_RATE = 250;

const KEYS: Record<string, () => void> = {
  "+": () => zoomBy(2),
  "=": () => zoomBy(2),
  "-": () => zoomBy(0.5),
  "0": () => zoomBy(0),
  ArrowLeft: () => panBy(-0.1, 0),
  ArrowRight: () => panBy(0.1, 0),
  ArrowUp: () => panBy(0, -0.1),
  ArrowDown: () => panBy(0, 0.1),
};

/** What a drag does. */
const mode = computed(() => (marking.value ? "mark" : sight.value.zoom > 1 ? "pan" : undefined));

interface PaneProps {
  label: string;
  /** A signal: it has no up or down to zoom in on. */
  flat?: boolean;
  /** Drawn the other way round from the first picture, as the back of a page is. */
  mirrored?: boolean;
  children: ComponentChildren;
}

export function Pane({ label, flat = false, mirrored = false, children }: PaneProps) {
  const fingers = useRef(new Map<number, PointerEvent>()).current;

  function mark(start: PointerEvent, pane: Element) {
    const whole = (event: PointerEvent) => {
      const [across, down] = placeIn(pane, event).map((place) => clamp(place, 0, 1) / sight.value.zoom);
      const { left, top } = visible(sight.value);
      return [clamp(mirrored ? 1 - left - across : left + across, 0, 1), clamp(top + down, 0, 1)];
    };
    const marked = (event: PointerEvent): Region => {
      const [[x1, y1], [x2, y2]] = [whole(start), whole(event)];
      const [top, bottom] = flat ? [0, 1] : [Math.min(y1, y2), Math.max(y1, y2)];
      return { left: Math.min(x1, x2), right: Math.max(x1, x2), top, bottom };
    };
    const show = (region?: Region) => {
      marking.value &&= { region };
    };
    const finish = (event: PointerEvent) => {
      const region = marked(event);
      const extent = Math.min(region.right - region.left, region.bottom - region.top) * sight.value.zoom;
      if (marking.value && event.type === "pointerup" && extent > LEAST_DRAG) fitOn(region);
      else show();
    };
    drag(start, (event) => show(marked(event)), finish);
  }

  function grab(start: PointerEvent, pane: Element) {
    const move = (event: PointerEvent) => {
      const last = fingers.get(event.pointerId) ?? event;
      const other = [...fingers.values()].find(({ pointerId }) => pointerId !== event.pointerId);
      const [[x1, y1], [x2, y2]] = [placeIn(pane, last), placeIn(pane, event)];
      panBy((x1 - x2) / fingers.size, (y1 - y2) / fingers.size);
      if (other) {
        const apart = (one: PointerEvent) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) || 1;
        const [x3, y3] = placeIn(pane, other);
        zoomBy(apart(event) / apart(last), (x2 + x3) / 2, (y2 + y3) / 2);
      }
      fingers.set(event.pointerId, event);
    };
    fingers.set(start.pointerId, start);
    drag(start, move, () => fingers.delete(start.pointerId));
  }

  // The wheel scrolls the page, as ever, until a pane has been clicked. A pinch on a touchpad arrives as Ctrl + wheel.
  function wheel(event: WheelEvent) {
    const pane = event.currentTarget as Element;
    if (!event.ctrlKey && !event.metaKey && document.activeElement !== pane) return;
    if (sight.value.zoom === 1 && event.deltaY > 0 && !event.ctrlKey) return;
    event.preventDefault();
    panBy(event.deltaX / pane.clientWidth, 0);
    zoomBy(Math.exp(-event.deltaY / WHEEL_RATE), ...placeIn(pane, event));
  }

  function key(event: KeyboardEvent) {
    const scrolls = event.key.startsWith("Arrow") && (sight.value.zoom === 1 || (flat && /Up|Down/.test(event.key)));
    if (!KEYS[event.key] || scrolls || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    KEYS[event.key]();
  }

  return (
    <figure
      class="pane"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: like a scrolling area, it needs focus to be moved by keys.
      tabIndex={0}
      aria-label={`View of ${label}. Plus and minus zoom, and the arrow keys move.`}
      data-flat={flat || undefined}
      data-mode={mode.value}
      onPointerDown={(event) => event.button === 0 && (marking.value ? mark : grab)(event, event.currentTarget)}
      onDblClick={(event) => zoomBy(event.shiftKey ? 1 / 3 : 3, ...placeIn(event.currentTarget, event))}
      onWheel={wheel}
      onKeyDown={key}
    >
      {children}
      <Marked flat={flat} mirrored={mirrored} />
    </figure>
  );
}

function Marked({ flat, mirrored }: { flat: boolean; mirrored: boolean }) {
  const region = marking.value?.region ?? chosen.value?.region;
  if (!region) return null;
  const { left, top } = visible(sight.value);
  const share = (fraction: number) => `${100 * fraction * sight.value.zoom}%`;
  const style = {
    left: share((mirrored ? 1 - region.right : region.left) - left),
    width: share(region.right - region.left),
    top: flat ? "0" : share(region.top - top),
    height: flat ? "100%" : share(region.bottom - region.top),
  };
  return <div class="marked" style={style} />;
}
