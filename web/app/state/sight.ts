// Zoom and pan, shared by every pane. Places are fractions of a pane, from its top left corner.
import type { Region } from "#core";
import { result, type Sight, sight } from "./store.ts";

/** Pixels or samples across a pane at the greatest magnification. */
const FEWEST_SHOWN = 8;

export function zoomBy(factor: number, atX = 0.5, atY = 0.5): void {
  const { x, y, zoom } = sight.value;
  const across = result.value?.model.alignment?.width ?? result.value?.length ?? 0;
  const next = clamp(zoom * factor, 1, Math.max(1, across / FEWEST_SHOWN));
  const shrinkage = 1 / zoom - 1 / next;
  look({ x: x + (atX - 0.5) * shrinkage, y: y + (atY - 0.5) * shrinkage, zoom: next });
}

export function panBy(across: number, down: number): void {
  const { x, y, zoom } = sight.value;
  look({ x: x + across / zoom, y: y + down / zoom, zoom });
}

/** The part of the whole that is in sight. */
export function visible({ x, y, zoom }: Sight): Region {
  const half = 0.5 / zoom;
  return { left: x - half, top: y - half, right: x + half, bottom: y + half };
}

export function clamp(value: number, least: number, most: number): number {
  return Math.min(Math.max(value, least), most);
}

function look({ x, y, zoom }: Sight): void {
  const half = 0.5 / zoom;
  sight.value = { x: clamp(x, half, 1 - half), y: clamp(y, half, 1 - half), zoom };
}
