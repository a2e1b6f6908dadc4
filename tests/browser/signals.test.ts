import { expect, test } from "vitest";
import { correlation, csv, mix, readCsv, readWav, recovery, signals, wav } from "../support/mixtures.mjs";
import {
  button,
  canvas,
  downloaded,
  dragAcross,
  drawnRecovery,
  eventually,
  file,
  heights,
  separateWaves,
  upload,
  useSite,
  waves,
} from "./visitor.mjs";

const visit = useSite();
const savedSources = async (page) =>
  readCsv((await downloaded(page, () => button(page, "Download sources.csv").click())).bytes);

test("traces zoom together, and a source has its spectrum and bounds", async () => {
  const page = await visit();
  const { sources } = await separateWaves(page);
  await page.getByLabel("View of Input 1").press("+");
  const middle = sources.map((source) => source.slice(750, 2250));
  await eventually(() => drawnRecovery(page, middle, (page, name) => heights(page, name, 1500))).toBeGreaterThan(0.97);

  const described = async (name) => (await canvas(page, name).getAttribute("aria-label")).replace("−", "-");
  const hertz = Number((await described("Spectrum of Source 1")).split("at ").at(-1));
  expect(Math.min(Math.abs(hertz - 2.3 / (2 * Math.PI)), Math.abs(hertz - 1 / 1.7))).toBeLessThan(0.07);
  const [low, high] = (await described("Histogram of Source 1")).split("bounds ")[1].split(" and ").map(Number);
  expect(high - low).toBeCloseTo(2, 1);
});

test("removing a source shows before and after, and the download follows", async () => {
  const page = await visit();
  const { sources } = await separateWaves(page);
  await button(page, "Remove source 2 from the inputs").click();
  await canvas(page, "Rebuilt input 1").waitFor();
  const rebuilt = readCsv((await downloaded(page, () => button(page, "Download waves-rebuilt.csv").click())).bytes);
  const kept = await savedSources(page);
  expect(kept.time[0]).toBe(10);
  expect(recovery([kept["Source 1"], kept["Source 2"]], sources)).toBeGreaterThan(0.999);
  expect(correlation(rebuilt.left, kept["Source 1"])).toBeGreaterThan(0.999);
});

test("columns are chosen over a preview, even after a refusal", async () => {
  const page = await visit();
  const { channels } = signals({
    matrix: [
      [1, 0.5, 0.2],
      [0.3, 1, 0.4],
      [0.1, 0.6, 1],
    ],
  });
  const third = [...channels[2]].with(40, "oops");
  await upload(page, [file("three.csv", csv({ a: channels[0], b: channels[1], c: third }))]);
  expect(await page.getByRole("alert").textContent()).toContain("oops");
  await page.getByRole("checkbox", { name: "c", exact: true }).uncheck();
  await canvas(page, "Input 2: b").waitFor();
  expect(await canvas(page, "Input 3").count()).toBe(0);
  expect(await page.getByRole("cell").first().textContent()).toBe(String(channels[0][0]));
});

test("a fit on a time span applies to the whole", async () => {
  const page = await visit();
  const { sources, channels } = signals({ length: 6000 });
  const early = mix(
    [
      [1, -0.9],
      [1.2, 0.8],
    ],
    sources,
  );
  const [a, b] = channels.map((channel, input) =>
    channel.map((value, row) => (row < 4000 ? early[input][row] : value)),
  );
  await upload(page, [file("changing.csv", csv({ a, b }))]);
  const late = (rows) => rows.map((row) => Array.from(row).slice(4000));
  const recovered = async () => recovery(late(Object.values(await savedSources(page))), late(sources));
  expect(await recovered()).toBeLessThan(0.98);
  await button(page, "Fit on a time span").click();
  await dragAcross(page.getByLabel("View of Source 1"), [0.7, 0.5], [0.99, 0.5]);
  await page.locator(".stage[aria-busy=false]").waitFor();
  await button(page, "Fit on everything").waitFor();
  expect(await recovered()).toBeGreaterThan(0.999);
});

test("sound can be played and saved", async () => {
  const page = await visit();
  const { sources, channels } = signals({ length: 80_000 });
  await upload(page, [file("both.wav", wav(channels))]);
  await button(page, "Play source 1").click();
  await eventually(() => page.locator(".playhead").evaluate((line) => line.offsetLeft)).toBeGreaterThan(0);
  await button(page, "Stop source 1").click();
  const saved = readWav((await downloaded(page, () => button(page, "Download source 1").click())).bytes);
  expect(Math.max(...sources.map((source) => correlation(saved.samples, source)))).toBeGreaterThan(0.999);
});

test("names stay text, on the page and on the clipboard", async () => {
  const page = await visit("", { permissions: ["clipboard-read", "clipboard-write"] });
  const tag = "<img src=x onerror=alert(1)>";
  await separateWaves(page, [tag, "=1+1"]);
  await page.getByRole("checkbox", { name: tag }).waitFor();
  await page.getByText("Table to copy").click();
  await button(page, "Copy for a spreadsheet").click();
  await page.getByText("is on the clipboard").waitFor();
  const [header, ...rows] = (await page.evaluate(() => navigator.clipboard.readText())).trimEnd().split("\n");
  expect(header.split("\t").slice(1)).toEqual([tag, "'=1+1"]);
  expect(rows).toHaveLength(2);
  expect(await page.locator("main img").count()).toBe(0);
});

test.each(["drop", "paste"])("a table arrives by %s", async (way) => {
  const page = await visit();
  const { table, sources } = waves();
  await page.getByText("Your files stay on this device").waitFor();
  await page.evaluate(
    ([way, table]) => {
      const data = new DataTransfer();
      if (way === "drop") data.items.add(new File([table], "dropped.csv"));
      else data.setData("text/plain", table.replaceAll(",", "\t"));
      const init = { dataTransfer: data, clipboardData: data, bubbles: true };
      document.body.dispatchEvent(way === "drop" ? new DragEvent(way, init) : new ClipboardEvent(way, init));
    },
    [way, table],
  );
  await eventually(() => drawnRecovery(page, sources, heights)).toBeGreaterThan(0.97);
});
