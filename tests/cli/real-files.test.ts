// Files that other people made, kept beside the checkout. Each must give, with default settings, what a user expects.
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { beforeEach, expect, test } from "vitest";
import { root } from "../../web/scripts/shell.mjs";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const DATA = join(root, "..", "shared", "data");
beforeEach(({ skip }) => skip(!existsSync(DATA), "the real files are not beside this checkout"));

function separated(set, ...names) {
  const here = folder();
  here.minrange("separate --out out", ...names.map((name) => join(DATA, set, name)));
  return { here, model: here.json("out/model.json") };
}

const inspected = (...path) => JSON.parse(folder().minrange("inspect", join(DATA, ...path)));

function expectBetween(value, low, high) {
  expect(value).toBeGreaterThan(low);
  expect(value).toBeLessThan(high);
}

/** Beats a minute: the strongest autocorrelation of the squared signal, between 60 and 160. */
function heartRate(signal, rate) {
  const power = signal.map((value) => value ** 2);
  const lags = Array.from({ length: Math.round((rate * 5) / 8) }, (_, i) => Math.round((rate * 3) / 8) + i);
  const likeness = lags.map((lag) => data.correlation(power.slice(lag), power.slice(0, -lag)));
  const best = Math.max(...likeness);
  return best > 0.2 ? (60 * rate) / lags[likeness.indexOf(best)] : 0;
}

test("a painting behind glass", () => {
  const { model } = separated("polariser-doubledip", "input1.jpg", "input2.jpg");
  expectBetween(model.mixing[0][1], 0.43, 0.63);
  expectBetween(model.mixing[1][0], 0.43, 0.63);
});

test("both sides of a leaf", () => {
  const { model } = separated("showthrough-kant1784", "page_0003.tif", "page_0004.tif");
  expect(model.alignment.placements.map(({ mirrored }) => mirrored)).toEqual([false, true]);
  expectBetween(model.mixing[0][1], 0.1, 0.2);
  expectBetween(model.mixing[1][0], 0.1, 0.2);
});

test("fluorescence that leaks one way", () => {
  const { here, model } = separated("fluor-napari-picasso", "GFAP_sink.tiff", "LMNB1_source.tiff");
  expectBetween(model.mixing[0][1], 0.5, 0.7);
  expectBetween(model.mixing[1][0], -0.05, 0.05);
  expect(data.readPng(here.read("out/source-1.png")).depth).toBe(16);
});

test("a stack of four fluorescence channels", () => {
  const { mixing } = separated("fluor-napari-picasso", "mouse_spinalcord_small.tiff").model;
  expect(mixing[1][0]).toBeGreaterThan(0.2 + Math.abs(mixing[0][1]));
  expect(mixing[3][2]).toBeGreaterThan(0.2 + Math.abs(mixing[2][3]));
});

test("a stained specimen, unlike a photograph, needs no second shot", () => {
  const { here, model } = separated("stains", "he_example1.png");
  expect(model.tone).toBe("density");
  expect(model.sources.map(({ role }) => role)).toEqual(["source", "source", "residual"]);
  for (const name of readdirSync(join(DATA, "photos")).filter((each) => each.endsWith(".png"))) {
    expect(here.attempt("separate --out photo", join(DATA, "photos", name)).stderr, name).toMatch(/two shots/);
  }
});

test.each([
  ["mixed-choudhary", ["1.png", "2.png"], /moved/],
  ["audio-room-ilmenau", ["stereovoices.wav"], /delay/],
])("%s, which no matrix separates, is not called good", (set, names, reason) => {
  const { verdict } = separated(set, ...names).model;
  expect(verdict.level).not.toBe("good");
  expect(verdict.reasons.join(" ")).toMatch(reason);
});

test("two sounds, at a normal loudness", () => {
  const { here } = separated("audio-aalto", "mix1.wav", "mix2.wav");
  const found = [1, 2].map((number) => data.readWav(here.read(`out/source-${number}.wav`)).samples);
  for (const number of [1, 2]) {
    const truth = data.readWav(readFileSync(join(DATA, "audio-aalto", `source${number}.wav`))).samples;
    expect(Math.max(...found.map((sound) => Math.abs(data.correlation(sound, truth))))).toBeGreaterThan(0.999);
  }
  for (const sound of found) expectBetween(Math.max(...sound.map(Math.abs)), 0.3, 1);
});

test("the heartbeats of a foetus and its mother", () => {
  const { here } = separated("ecg-daisy", "foetal_ecg.dat");
  const rates = Object.values(data.readCsv(here.read("out/sources.csv")))
    .slice(1)
    .map((source) => heartRate(source, 250));
  for (const wanted of [80, 134])
    expect(
      rates.some((rate) => Math.abs(rate - wanted) < 5),
      `${rates}`,
    ).toBe(true);
});

test("the eight EEG channels among counters and clocks, and the blinks in one source", () => {
  const { here, model } = separated("eeg-openbci", "v6-blinks-jawClench-alpha.txt");
  expect(model.channels).toEqual(Array.from({ length: 8 }, (_, i) => `EXG Channel ${i}`));
  expect(model.highpass).not.toBeNull();
  // A run of blinks, each some 50 samples long. Summing over 25 of them takes out the mains hum.
  const blinks = (signal) => {
    const sum = (at) => signal.slice(at, at + 25).reduce((a, b) => a + b);
    return Array.from({ length: 320 }, (_, t) => sum(1230 + t) - sum(1255 + t));
  };
  const sources = Object.values(data.readCsv(here.read("out/sources.csv")))
    .slice(1)
    .map(blinks);
  const onForehead = (removed) => {
    const rebuilt = (weights, t) => sources.reduce((sum, s, i) => sum + (i === removed ? 0 : weights[i] * s[t]), 0);
    const values = model.mixing.slice(0, 2).flatMap((weights) => sources[0].map((_, t) => rebuilt(weights, t)));
    return values.reduce((sum, value) => sum + value ** 2, 0);
  };
  expect(Math.min(...sources.map((_, i) => onForehead(i))) / onForehead()).toBeLessThan(0.25);
});

test.each([
  ["keysight_scope_0.csv", 2000, 2],
  ["labview_short.lvm", 10, 2],
  ["labview_with_comments.lvm", 9, 3],
  ["phyphox_accel.csv", 3017, 4],
  ["rigol_a.csv", 1200, 2],
])("%s has %i rows of %i channels", (name, rows, channels) => {
  const inspection = inspected("instrument-csv", name);
  expect([inspection.rows, inspection.channels.length, inspection.problem]).toEqual([rows, channels, null]);
});

test("a photograph that was taken on its side is upright", () => {
  const { width, height } = inspected("exif-orientation", "Landscape_6.jpg");
  expect(width).toBeGreaterThan(height);
});
