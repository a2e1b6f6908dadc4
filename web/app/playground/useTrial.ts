import { useEffect, useRef, useState } from "preact/hooks";
import type { Method, Setup } from "#core";
import { ingredients } from "../gallery/catalogue.ts";
import { useLatest } from "../parts/hooks.ts";
import { Thread } from "../state/thread.ts";
import { isRefusal } from "../worker/protocol.ts";
import type { Outcome, Tile } from "../worker/trials.ts";

export const METHODS: Method[] = ["avosica", "range", "auto"];

interface Trial {
  /** Why nothing could be mixed. */
  refusal?: string;
  mixed?: { files: File[]; truth: Tile[]; mixtures: Tile[] };
  /** Each method's outcome, or why it has none, and the set-up that it belongs to. */
  outcomes: Partial<Record<Method, { of: Setup; outcome?: Outcome; refusal?: string }>>;
}

function reason(error: unknown): { refusal: string } {
  if (isRefusal(error)) return { refusal: error.message };
  throw error;
}

/** Mixes and separates `setup` in a worker of the playground's own, one method after another. */
export function useTrial(setup: Setup, ownPictures?: File[]): Trial {
  const [trial, setTrial] = useState<Trial>({ outcomes: {} });
  const held = useRef<{ thread?: Thread; pictures?: File[] | "built in" }>({}).current;
  useEffect(() => () => held.thread?.end(), []);

  useLatest(
    async (stale) => {
      if (!held.thread || held.thread.ended) Object.assign(held, { thread: Thread.take(), pictures: undefined });
      const thread = held.thread as Thread;
      try {
        if (setup.shapes.length === 0 && held.pictures !== (ownPictures ?? "built in")) {
          const files = ownPictures ?? (await ingredients("reflection"));
          await thread.call(({ trials }) => trials.usePictures(files));
          held.pictures = ownPictures ?? "built in";
        }
        const mixed = await thread.call(({ trials }) => trials.mix(setup));
        setTrial(({ outcomes }) => ({ mixed, outcomes }));
      } catch (error) {
        const refused = reason(error);
        return setTrial({ ...refused, outcomes: {} });
      }
      for (const method of METHODS) {
        if (stale()) return;
        const made = await thread
          .call(({ trials }) => trials.separate(method))
          .then((outcome) => ({ outcome }), reason);
        setTrial((before) => ({ ...before, outcomes: { ...before.outcomes, [method]: { of: setup, ...made } } }));
      }
    },
    [setup, ownPictures],
  );
  return trial;
}
