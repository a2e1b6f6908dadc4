import { signal } from "@preact/signals";
import { useEffect, useRef } from "preact/hooks";
import type { Layer } from "#core";
import { Tool } from "../parts/controls.tsx";
import { visible } from "../state/sight.ts";
import { type Result, sight } from "../state/store.ts";
import { report, tell } from "../state/tasks.ts";

const audio = new Audio();
/** The layer that is playing, as JSON. */
const playing = signal<string>();
audio.onended = silence;

export function silence(): void {
  audio.pause();
  URL.revokeObjectURL(audio.src);
  playing.value = undefined;
}

/** Plays a layer from the left edge of what is in sight. */
async function play({ thread, extent }: Result, layer: Layer): Promise<void> {
  const key = JSON.stringify(layer);
  silence();
  playing.value = key;
  const wav = await thread.call(({ desk }) => desk.sound(layer));
  if (playing.value !== key) return;
  audio.src = URL.createObjectURL(wav);
  audio.currentTime = visible(sight.value).left * (extent[1] - extent[0]);
  await audio.play().catch((error) => {
    if (error.name === "AbortError") return;
    silence();
    tell("The browser cannot play this sound, but it can be downloaded.", "problem");
  });
}

export function PlayButton({ result, layer, name }: { result: Result; layer: Layer; name: string }) {
  if (result.kind !== "sound") return null;
  if (playing.value === JSON.stringify(layer))
    return <Tool icon="stop" label={`Stop ${name}`} pressed onClick={silence} />;
  return <Tool icon="play" label={`Play ${name}`} onClick={() => play(result, layer).catch(report)} />;
}

export function Playhead({ layer }: { layer: Layer }) {
  const line = useRef<HTMLDivElement>(null);
  const active = playing.value === JSON.stringify(layer);
  useEffect(() => {
    if (!active) return;
    let request = requestAnimationFrame(function follow() {
      const along = (audio.currentTime / audio.duration || 0) - visible(sight.value).left;
      line.current?.style.setProperty("left", `${100 * along * sight.value.zoom}%`);
      request = requestAnimationFrame(follow);
    });
    return () => cancelAnimationFrame(request);
  }, [active]);
  return active ? <div ref={line} class="playhead" /> : null;
}
