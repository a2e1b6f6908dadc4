import type { Sample } from "#core";
import back from "./pictures/back.png";
import cat from "./pictures/cat.jpg";
import coffee from "./pictures/coffee.jpg";
import front from "./pictures/front.png";

interface Entry {
  title: string;
  summary: string;
  /** How it was made, and from whose work. */
  origin: string;
  pictures?: string[];
}

export const SAMPLES: Record<Sample, Entry> = {
  reflection: {
    title: "A reflection in a window",
    summary: "Two shots through glass become the scene and its reflection.",
    origin: "Simulated from two CC0 photographs: the cat by Stéfan van der Walt, the cup by Rachel Michetti.",
    pictures: [cat, coffee],
  },
  page: {
    title: "A page with show-through",
    summary: "Scans of both sides become two clean pages.",
    origin: "Simulated scans of the opening of Lewis Carroll’s “Alice’s Adventures in Wonderland”.",
    pictures: [front, back],
  },
  microscope: {
    title: "Leaking microscope channels",
    summary: "Three channels become one stain each.",
    origin: "Simulated cells, seen through three leaking filters.",
  },
  waveforms: {
    title: "Waveforms in a table",
    summary: "Four sensors give up a heartbeat, a hum and two waves.",
    origin: "Simulated sensors, saved as a CSV file.",
  },
  sound: {
    title: "Two players, two microphones",
    summary: "Hear the flute without the drums.",
    origin: "Simulated instruments and microphones, with no delay or echo.",
  },
  paper: {
    title: "The paper’s five sources",
    summary: "Five kinds of bounded noise, told apart by their edges.",
    origin: "Simulated from the five densities in Table I of Vrins, Lee and Verleysen (2007).",
  },
};

export function isSample(id: string): id is Sample {
  return Object.hasOwn(SAMPLES, id);
}

/** The pictures that a sample is mixed from. */
export function ingredients(sample: Sample): Promise<File[]> {
  const load = async (url: string) => new File([await (await fetch(url)).blob()], url.split("/").pop() ?? "");
  return Promise.all((SAMPLES[sample].pictures ?? []).map(load)).catch(() => {
    throw Object.assign(new Error("The sample could not be loaded: check the connection."), { kind: "file" });
  });
}
