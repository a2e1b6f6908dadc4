import { computed, signal } from "@preact/signals";
import { useLayoutEffect, useRef } from "preact/hooks";
import { type Size, useSize } from "./hooks.ts";

const darkness = matchMedia("(prefers-color-scheme: dark)");
const dark = signal(darkness.matches);
darkness.addEventListener("change", () => {
  dark.value = darkness.matches;
});

/** The stylesheet's colours, for canvases, which cannot read them. */
export const palette = computed(() => {
  const style = getComputedStyle(document.documentElement);
  const read = (name: string) => style.getPropertyValue(`--${name}`).trim();
  return {
    dark: dark.value,
    ink: read("ink"),
    muted: read("muted"),
    faint: read("faint"),
    line: read("line"),
    well: read("well"),
    series: ["accent", "second", "third", "fourth", "fifth"].map(read),
    font: style.fontFamily,
  };
});

export function seriesColour(index: number): string {
  return palette.value.series[index % palette.value.series.length];
}

/** Makes a canvas hold these bands of pixels, one below another. */
export function put(canvas: HTMLCanvasElement | null, ...bands: ImageData[]): void {
  if (!canvas) return;
  const [width, height] = [bands[0].width, bands.reduce((sum, band) => sum + band.height, 0)];
  if (canvas.width !== width || canvas.height !== height) Object.assign(canvas, { width, height });
  for (const [index, band] of bands.entries()) canvas.getContext("2d")?.putImageData(band, 0, index * bands[0].height);
}

export function Still({ image, label }: { image: ImageData; label: string }) {
  const canvas = useRef<HTMLCanvasElement>(null);
  useLayoutEffect(() => put(canvas.current, image), [image]);
  return <canvas ref={canvas} class="still" role="img" aria-label={label} />;
}

interface SketchProps {
  label: string;
  /** Draws in CSS pixels. */
  paint(context: CanvasRenderingContext2D, size: Size): void;
  inputs: unknown[];
}

/** A canvas that fills its parent, stays sharp, and is painted again when its size, theme or inputs change. */
export function Sketch({ label, paint, inputs }: SketchProps) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const size = useSize(canvas);
  useLayoutEffect(() => {
    const context = canvas.current?.getContext("2d");
    if (!context || !size) return;
    const { width, height, density } = size;
    Object.assign(context.canvas, { width: Math.round(width * density), height: Math.round(height * density) });
    context.scale(density, density);
    paint(context, size);
  }, [size, palette.value, ...inputs]);
  return <canvas ref={canvas} class="fill" {...named(size && label)} />;
}

/** A canvas is given its name only once there is something on it. */
export function named(label: string | false | undefined) {
  return label ? ({ role: "img", "aria-label": label } as const) : {};
}
