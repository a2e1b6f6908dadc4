// What the browser tests do to a page, and read from it.
import { readFile } from "node:fs/promises";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { launchChromium } from "../support/browsers.mjs";
import { correlation, csv, pictures, recovery } from "../support/mixtures.mjs";
import { serve } from "./site.mjs";

/** Milliseconds. It only catches a hang. */
const PATIENCE = 45_000;

/** Gives a function that opens the site in a new profile. The test fails if the page throws. */
export function useSite(launch = launchChromium) {
  let [browser, site] = [];
  beforeAll(async () => {
    [browser, site] = await Promise.all([launch(), serve()]);
  });
  afterAll(async () => {
    await browser?.close();
    site?.close();
  });
  return async (address = "", { prepare, ...options } = {}) => {
    const context = await browser.newContext({
      viewport: { width: 1280, height: 900 },
      reducedMotion: "reduce",
      ...options,
    });
    context.setDefaultTimeout(PATIENCE);
    const [page, thrown] = [await context.newPage(), []];
    page.on("pageerror", (error) => thrown.push(error.message));
    onTestFinished(async () => {
      await context.close();
      expect(thrown).toEqual([]);
    });
    await prepare?.(page);
    await page.goto(new URL(address, site.url).href);
    return page;
  };
}

export const eventually = (read) => expect.poll(read, { timeout: PATIENCE });
export const file = (name, bytes) => ({ name, mimeType: "application/octet-stream", buffer: Buffer.from(bytes) });
export const upload = (page, files) => page.locator("input[type=file]").setInputFiles(files);
export const button = (page, name) => page.getByRole("button", { name, exact: typeof name === "string" });
export const canvas = (page, name) => page.locator(`canvas[role=img][aria-label^="${name}"]`);
export const matrixOf = (page) => canvas(page, "Unmixing matrix").getAttribute("aria-label");

export async function pick(page, name, files) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), button(page, name).click()]);
  await chooser.setFiles(files);
}

export async function downloaded(page, act) {
  const [download] = await Promise.all([page.waitForEvent("download"), act()]);
  return { name: download.suggestedFilename(), bytes: await readFile(await download.path()) };
}

/** Drags between two places, given as fractions of an element. */
export async function dragAcross(locator, from, to) {
  await locator.scrollIntoViewIfNeeded();
  const [{ x, y, width, height }, { mouse }] = [await locator.boundingBox(), locator.page()];
  await mouse.move(x + from[0] * width, y + from[1] * height);
  await mouse.down();
  await mouse.move(x + to[0] * width, y + to[1] * height, { steps: 5 });
  await mouse.up();
}

export function photos(options) {
  const { files, ...rest } = pictures(options);
  return { ...rest, files: files.map((bytes, index) => file(`shot-${index + 1}.png`, bytes)) };
}

/** A sine and a triangle wave, slow enough to be read back from a plot, and a table of their mixtures. */
export function waves(names = ["left", "right"]) {
  const times = Array.from({ length: 3000 }, (_, row) => 10 + row / 100);
  const sources = [
    times.map((time) => Math.sin(2.3 * time)),
    times.map((time) => Math.abs(4 * ((time / 1.7) % 1) - 2) - 1),
  ];
  const mixed = (a, b) => times.map((_, row) => a * sources[0][row] + b * sources[1][row]);
  const table = csv({ time: times, [names[0]]: mixed(1, 0.7), [names[1]]: mixed(0.6, 1) });
  return { sources, table, files: [file("waves.csv", table)] };
}

/** The green plane of a canvas, read on a grid. */
export async function shades(page, name, width = 240, height = 180) {
  const { values: green, across, down } = await plane(page, name, 1);
  return Array.from({ length: width * height }, (_, at) => {
    const x = Math.floor((((at % width) + 0.5) * across) / width);
    return green[x + across * Math.floor(((Math.floor(at / width) + 0.5) * down) / height)];
  });
}

/** The height of the line on a canvas, at `count` even steps across it. */
export async function heights(page, name, count = 3000) {
  const { values: alpha, across, down } = await plane(page, name, 3);
  return Array.from({ length: count }, (_, at) => {
    const column = Array.from({ length: down }, (_, y) => alpha[y * across + Math.floor((at * across) / count)]);
    return -column.reduce((sum, ink, y) => sum + ink * y, 0) / column.reduce((sum, ink) => sum + ink);
  });
}

/** One of a canvas's four planes. It travels as text, which is far quicker than an array. */
async function plane(page, name, index) {
  const [text, across, down] = await canvas(page, name).evaluate((drawn, index) => {
    const { data, width, height } = drawn.getContext("2d").getImageData(0, 0, drawn.width, drawn.height);
    const values = new Uint8Array(width * height).map((_, at) => data[4 * at + index]);
    return [values.toBase64(), width, height];
  }, index);
  return { values: Buffer.from(text, "base64"), across, down };
}

/** How well the canvases of two sources match the truth. */
export async function drawnRecovery(page, truths, read = shades) {
  return recovery([await read(page, "Source 1"), await read(page, "Source 2")], truths);
}

export async function likeness(page, name, truth) {
  return correlation(await shades(page, name), truth);
}

/** Uploads two mixed pictures, and waits until their sources are drawn. */
export async function separatePhotos(page) {
  const mixed = photos();
  await upload(page, mixed.files);
  await eventually(() => drawnRecovery(page, mixed.sources)).toBeGreaterThan(0.99);
  return mixed;
}

export async function separateWaves(page, names) {
  const mixed = waves(names);
  await upload(page, mixed.files);
  await canvas(page, "Input 1").and(page.locator(".plot canvas")).waitFor();
  await eventually(() => drawnRecovery(page, mixed.sources, heights)).toBeGreaterThan(0.97);
  return mixed;
}

export function offlineReady(page) {
  return eventually(() => page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe("activated");
}
