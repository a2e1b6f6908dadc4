import type { RefObject } from "preact";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { report } from "../state/tasks.ts";
import type { Calls, Thread } from "../state/thread.ts";
import { isRefusal } from "../worker/protocol.ts";

/**
 * Runs `work` whenever `inputs` change, one run at a time. Changes during a run collapse into one more run, so a slow
 * worker is never sent a backlog. `stale` tells a run that it has been overtaken.
 */
export function useLatest(work: (stale: () => boolean) => Promise<unknown>, inputs: unknown[]): void {
  const queue = useRef<{ next?: typeof work; running?: boolean; gone?: boolean }>({}).current;
  useLayoutEffect(() => {
    queue.next = work;
    queue.gone = false;
    if (!queue.running) drain();
    return () => {
      queue.gone = true;
    };
  }, inputs);

  async function drain() {
    queue.running = true;
    for (let next = queue.next; next && !queue.gone; next = queue.next) {
      queue.next = undefined;
      await next(() => Boolean(queue.next || queue.gone)).catch((error) => {
        // A view may ask for a source in the moment after a newer result has dropped it.
        if (!isRefusal(error) || error.kind !== "option") report(error);
      });
    }
    queue.running = false;
  }
}

/** Milliseconds without a change after which the hand is taken to have stopped, and between looks at whether it has. */
const [STILLNESS, GLANCE] = [100, 4];

/** Waits until things have been still for a moment, which is when slow work is worth doing. False if they moved. */
export async function stillness(stale: () => boolean): Promise<boolean> {
  const start = performance.now();
  while (!stale() && performance.now() - start < STILLNESS) await new Promise((resume) => setTimeout(resume, GLANCE));
  return !stale();
}

/** Milliseconds in which a worker draws a view's first pictures. */
const FIRST_PICTURES = 50;

/** False in a view's first frames, so that its lesser parts are laid out later and no frame takes long. */
export function useLaterFrame(): boolean {
  const [come, setCome] = useState(false);
  useLayoutEffect(() => {
    // The first pictures are asked for in this frame, and should be shown before the thread is busy again.
    const request = requestAnimationFrame(() => setTimeout(setCome, FIRST_PICTURES, true));
    return () => cancelAnimationFrame(request);
  }, []);
  return come;
}

/** The worker's latest answer to `ask`. */
export function useAnswer<T>(thread: Thread, ask: (calls: Calls) => Promise<T | undefined>, inputs: unknown[]) {
  const [answer, setAnswer] = useState<T>();
  useLatest(() => thread.call(ask).then(setAnswer), [thread, ...inputs]);
  return answer;
}

export interface Size {
  width: number;
  height: number;
  /** Device pixels for each CSS pixel. */
  density: number;
}

export function useSize(element: RefObject<Element | null>): Size | undefined {
  const [size, setSize] = useState<Size>();
  useLayoutEffect(() => {
    if (!element.current) return;
    const observer = new ResizeObserver(([{ contentRect }]) => {
      const { width, height } = contentRect;
      if (width > 0 && height > 0) setSize({ width, height, density: devicePixelRatio });
    });
    try {
      // This box also changes when the window moves to a screen of another density.
      observer.observe(element.current, { box: "device-pixel-content-box" });
    } catch {
      observer.observe(element.current);
    }
    return () => observer.disconnect();
  }, [element]);
  return size;
}

/** The first few of a list are always drawn, and the rest while they are near the window. */
const ALWAYS_DRAWN = 12;

export function useWanted(element: RefObject<Element | null>, index: number): boolean {
  const [near, setNear] = useState(false);
  useLayoutEffect(() => {
    if (index < ALWAYS_DRAWN || !element.current) return;
    const observer = new IntersectionObserver((seen) => setNear(seen.at(-1)?.isIntersecting ?? false), {
      rootMargin: "300px",
    });
    observer.observe(element.current);
    return () => observer.disconnect();
  }, [element, index]);
  return near || index < ALWAYS_DRAWN;
}
