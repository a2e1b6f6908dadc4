/** A pointer's place in an element, as fractions of its width and height. */
export function placeIn(element: Element, { clientX, clientY }: MouseEvent): [number, number] {
  const { left, top, width, height } = element.getBoundingClientRect();
  return [(clientX - left) / width, (clientY - top) / height];
}

/** Follows the pointer that `start` put down, until it is lifted. */
export function drag(
  start: PointerEvent,
  onMove: (event: PointerEvent) => void,
  onEnd?: (event: PointerEvent) => void,
) {
  const element = start.currentTarget as HTMLElement;
  const over = new AbortController();
  const listen = (type: "pointermove" | "pointerup" | "pointercancel", use: (event: PointerEvent) => void) =>
    addEventListener(type, (event) => event.pointerId === start.pointerId && use(event), { signal: over.signal });
  const end = (event: PointerEvent) => {
    over.abort();
    onEnd?.(event);
  };
  element.setPointerCapture(start.pointerId);
  listen("pointermove", onMove);
  listen("pointerup", end);
  listen("pointercancel", end);
}
