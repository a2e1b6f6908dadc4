import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { correlation, png, readPng } from "../support/mixtures.mjs";
import {
  button,
  canvas,
  downloaded,
  dragAcross,
  drawnRecovery,
  eventually,
  file,
  likeness,
  matrixOf,
  photos,
  pick,
  separatePhotos,
  separateWaves,
  shades,
  upload,
  useSite,
} from "./visitor.mjs";

const visit = useSite();
const savedModel = async (page) => downloaded(page, () => button(page, "Download model.json").click());
const modelOf = async (page) => JSON.parse((await savedModel(page)).bytes);

test("two PNG files, then a CSV, are drawn as their true sources", async () => {
  const page = await visit();
  const { sources } = await separatePhotos(page);
  expect(await likeness(page, "Input 1", sources[0])).toBeLessThan(0.95);
  expect(new Set(await shades(page, "Unmixing matrix")).size).toBeGreaterThan(4);
  await page.getByRole("heading", { name: "Good result" }).waitFor();
  await separateWaves(page);
});

test("zoom is linked across views and sharp on a dense screen", async () => {
  const page = await visit("", { deviceScaleFactor: 2 });
  const { sources, channels } = await separatePhotos(page);
  const sharpness = () => canvas(page, "Source 1").evaluate((drawn) => drawn.width / drawn.clientWidth);
  await eventually(sharpness).toBeGreaterThan(1.99);

  await page.getByLabel("View of Source 2").press("+");
  const middle = (picture) =>
    picture.map((_, at) => picture[(45 + (Math.floor(at / 240) >> 1)) * 240 + 60 + ((at % 240) >> 1)]);
  await eventually(() => likeness(page, "Source 1", middle(sources[0]))).toBeGreaterThan(0.97);
  await eventually(() => likeness(page, "Input 2", middle(channels[1]))).toBeGreaterThan(0.97);
  await dragAcross(page.getByLabel("View of Source 1"), [0.3, 0.3], [0.7, 0.7]);
  await eventually(() => likeness(page, "Source 2", middle(sources[1]))).toBeLessThan(0.5);
  await eventually(sharpness).toBeGreaterThan(1.99);
});

test("the divider uncovers the input", async () => {
  const page = await visit();
  const { channels } = await separatePhotos(page);
  const frame = page.locator(".compare").first();
  await dragAcross(frame, [0.005, 0.5], [0.6, 0.5]);
  expect(Number(await frame.getByRole("slider").inputValue())).toBeCloseTo(60, -1);
  const corner = () =>
    frame.locator(".before canvas").evaluate((drawn) => drawn.getContext("2d").getImageData(0, 0, 1, 1).data[1]);
  await eventually(corner).toBe(channels[0][0]);
});

test("edits show at once, are what is exported, and can be reset", async () => {
  const page = await visit();
  const { sources } = await separatePhotos(page);
  const fitted = await matrixOf(page);
  await dragAcross(canvas(page, "Unmixing matrix"), [0.8, 0.4], [1.2, 0.4]);
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeLessThan(0.97);
  await button(page, "Invert source 1").click();
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeLessThan(0);
  await button(page, "Adjust the levels of source 1").click();
  await page.getByRole("slider", { name: "Black" }).press("PageDown");
  await page.getByLabel("Name of source 1").fill("window");

  const { name, bytes } = await downloaded(page, () => button(page, "Download source 1").click());
  expect(name).toBe("window.png");
  await eventually(() => likeness(page, "Source 1: window", readPng(bytes).grey)).toBeGreaterThan(0.995);

  await button(page, "Reset").click();
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeGreaterThan(0.99);
  expect(await matrixOf(page)).toBe(fitted.replace("Source 1", "window"));
});

test("a removed source leaves the inputs, and every export is offered", async () => {
  const page = await visit();
  const { sources } = await separatePhotos(page);
  await button(page, "Remove source 2 from the inputs").click();
  await eventually(() => likeness(page, "Rebuilt input 2", sources[0])).toBeGreaterThan(0.99);
  const rebuilt = await downloaded(page, () => button(page, "Download shot-2-rebuilt.png").click());
  expect(correlation(readPng(rebuilt.bytes).grey, sources[0])).toBeGreaterThan(0.99);

  await page.getByLabel("Format of the sources").selectOption("png16");
  expect(readPng((await downloaded(page, () => button(page, "Download source 2").click())).bytes).depth).toBe(16);
  await page.getByLabel("Format of the sources").selectOption("tiff");
  const zip = await downloaded(page, () => button(page, "Download all").click());
  for (const name of ["source-1.tif", "source-2.tif", "shot-1-rebuilt.png", "unmixing.csv", "model.json"]) {
    expect(zip.bytes.includes(name), name).toBe(true);
  }
});

test("a saved model, a known matrix and a batch need no new fit", async () => {
  const page = await visit();
  await separatePhotos(page);
  const [model, other] = [await savedModel(page), photos({ seed: 5 })];
  const batch = [...other.files, ...photos({ seed: 6 }).files].map(({ buffer }, at) => file(`b${at + 9}.png`, buffer));
  const zip = await downloaded(page, () => pick(page, "Apply to a batch of files", batch.toReversed()));
  const first = zip.bytes.subarray(zip.bytes.indexOf("\x89PNG", 0, "latin1"), zip.bytes.indexOf("IEND") + 8);
  expect(correlation(readPng(first).grey, other.sources[0])).toBeGreaterThan(0.99);

  await upload(page, [file(model.name, model.bytes), ...other.files]);
  await page.getByText("Applied model.json").waitFor();
  await eventually(() => drawnRecovery(page, other.sources)).toBeGreaterThan(0.99);
  expect((await modelOf(page)).unmixing).toEqual(JSON.parse(model.bytes).unmixing);

  await page.getByText("Settings").click();
  await pick(page, "Use a saved model or mixing matrix", [file("none.csv", "1,0\n0,1\n")]);
  await eventually(() => drawnRecovery(page, other.channels)).toBeGreaterThan(0.99);
});

test("each automatic choice can be overridden, and a bad one keeps the result", async () => {
  const page = await visit();
  const { sources } = await separatePhotos(page);
  await page.getByText("Settings").click();
  await page.getByLabel("Tone response").selectOption("linear");
  await page.getByLabel("Alignment").selectOption("off");
  await page.getByLabel("Method").selectOption("avosica");
  await page.getByText("one source after another").waitFor();
  expect(await modelOf(page)).toMatchObject({ method: "avosica", tone: "linear" });
  await button(page, "All automatic").click();
  await page.getByText("one source after another").waitFor({ state: "detached" });

  await page.getByLabel("Number of sources").fill("7");
  await page.keyboard.press("Enter");
  await page.getByRole("alert").waitFor();
  await eventually(() => drawnRecovery(page, sources)).toBeGreaterThan(0.99);
  await page.getByLabel("Number of sources").fill("1");
  await page.keyboard.press("Enter");
  await canvas(page, "Source 2").waitFor({ state: "detached" });
});

test("a fit on a region applies to the whole", async () => {
  const page = await visit();
  const { sources, channels } = photos();
  // The left two thirds are mixed in another way, which would mislead a fit on everything.
  const onRight = (at) => at % 240 >= 160;
  const other = (input, at) => Math.round([0.95, 0.65][input] * sources[0][at] + [0.05, 0.35][input] * sources[1][at]);
  const shots = channels.map((shot, input) => shot.map((value, at) => (onRight(at) ? value : other(input, at))));
  await upload(
    page,
    shots.map((shot, input) => file(`${input}.png`, png([shot], 240, 180))),
  );
  const right = (picture) => Array.from(picture).filter((_, at) => onRight(at));
  const recovered = async () => correlation(right(await shades(page, "Source 2")), right(sources[1]));
  expect(await recovered()).toBeLessThan(0.98);
  await button(page, "Fit on a region").click();
  await dragAcross(page.getByLabel("View of Source 1"), [0.7, 0.02], [0.99, 0.98]);
  await eventually(recovered).toBeGreaterThan(0.99);
  await button(page, "Fit on everything").click();
  await eventually(recovered).toBeLessThan(0.98);
});

test("inputs can be added, reordered and left out", async () => {
  const page = await visit();
  const { files, sources } = photos();
  await upload(page, files.slice(0, 1));
  await page.getByRole("alert").waitFor();
  await pick(page, /^Add/, files.slice(1));
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeGreaterThan(0.99);
  await button(page, "Move shot-1.png later").click();
  await eventually(() => likeness(page, "Source 1", sources[1])).toBeGreaterThan(0.99);
  const third = sources[0].map((value, at) => Math.round(0.5 * value + 0.5 * sources[1][at]));
  await pick(page, "Add files", [file("third.png", png([third], 240, 180))]);
  await canvas(page, "Input 3").waitFor();
  await button(page, "Leave out shot-2.png").click();
  await canvas(page, "Input 2: third").waitFor();
  await eventually(() => drawnRecovery(page, sources)).toBeGreaterThan(0.99);
});

test("one photograph is offered its colour planes", async () => {
  const page = await visit();
  await upload(page, [file("cat.jpg", readFileSync("web/app/gallery/pictures/cat.jpg"))]);
  expect(await page.getByRole("alert").textContent()).toContain("two shots");
  await button(page, "Separate its colour planes").click();
  await canvas(page, "Source 1").waitFor();
  await canvas(page, "Input 3").waitFor();
});

test("AVIF goes through the browser", async () => {
  const page = await visit();
  // These hold the same two mixtures as `photos()`.
  await upload(
    page,
    [1, 2].map((number) => `tests/browser/files/shot-${number}.avif`),
  );
  await eventually(() => drawnRecovery(page, photos().sources)).toBeGreaterThan(0.98);
});
