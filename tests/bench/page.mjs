// Times the built page in Chromium. Alone: `node tests/bench/page.mjs [--large]`.
import { appendFileSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { serve } from "../browser/site.mjs";
import { launchChromium } from "../support/browsers.mjs";
import { random } from "../support/mixtures.mjs";
import { median } from "./median.mjs";

/** Milliseconds. */
const PATIENCE = 300_000;
const REPEATS = 3;

/** Runs in the page before its own code, and notes when things happen. */
function instrument() {
  const log = { longest: 0, painted: () => {} };
  new PerformanceObserver((list) => {
    for (const { duration } of list.getEntries()) log.longest = Math.max(log.longest, duration);
  }).observe({ type: "longtask" });
  for (const name of ["putImageData", "stroke"]) {
    const paint = CanvasRenderingContext2D.prototype[name];
    CanvasRenderingContext2D.prototype[name] = function (...values) {
      paint.apply(this, values);
      log.painted(this.canvas);
    };
  }
  const named = (name) => document.querySelector(`[aria-label^="${name}"]`);
  const until = (done) =>
    new Promise((resolve) => {
      const watcher = new MutationObserver(() => done() && resolve(watcher.disconnect()));
      watcher.observe(document, { subtree: true, childList: true, attributes: true });
    });
  const timed = async (act, finished) => {
    const start = performance.now();
    act();
    await finished;
    return performance.now() - start;
  };
  addEventListener(
    "change",
    ({ target }) => {
      if (target.type !== "file") return;
      const old = named("Source 2");
      const shown = () => named("Source 1") && named("Source 2") && named("Source 2") !== old;
      log.opened = timed(
        () => {},
        until(() => shown() || document.querySelector("[role=alert]")),
      );
    },
    true,
  );
  const redraw = (act) => {
    const painted = new Promise((resolve) => {
      log.painted = (canvas) => canvas === named("Source 1") && resolve();
    });
    return timed(act, painted);
  };
  Object.assign(window, { log, named, until, timed, redraw });
}

/** Two JPEG mixtures of the gallery's photographs, with enough grain to cost what a camera's files do to decode. */
async function photographs(page, folder, width, height) {
  const layers = ["cat", "coffee"].map((name) =>
    readFileSync(new URL(`../../web/app/gallery/pictures/${name}.jpg`, import.meta.url), "base64"),
  );
  const shots = await page.evaluate(
    async ([layers, width, height]) => {
      const decode = (text) => createImageBitmap(new Blob([Uint8Array.fromBase64(text)]));
      const [bitmaps, shots] = [await Promise.all(layers.map(decode)), []];
      const context = new OffscreenCanvas(width, height).getContext("2d");
      for (const share of [0.3, 0.65]) {
        for (const [layer, bitmap] of bitmaps.entries()) {
          context.globalAlpha = layer ? share : 1;
          context.drawImage(bitmap, 0, 0, width, height);
        }
        const image = context.getImageData(0, 0, width, height);
        for (let at = 0, state = 1000 * share; at < image.data.length; at += 4) {
          state = (Math.imul(state, 1664525) + 1013904223) | 0;
          for (let plane = 0; plane < 3; plane++) image.data[at + plane] += state >> 29;
        }
        context.putImageData(image, 0, 0);
        const blob = await context.canvas.convertToBlob({ type: "image/jpeg", quality: 0.92 });
        shots.push(new Uint8Array(await blob.arrayBuffer()).toBase64());
      }
      return shots;
    },
    [layers, width, height],
  );
  return shots.map((shot, index) => {
    const path = join(folder, `${width}-${index}.jpg`);
    writeFileSync(path, shot, "base64");
    return path;
  });
}

function table(folder, channels, rows) {
  const [path, next] = [join(folder, `${channels}x${rows}.csv`), random(channels)];
  const each = (make) => Array.from({ length: channels }, (_, channel) => make(channel));
  writeFileSync(path, `${each((channel) => `c${channel + 1}`)}\n`);
  const line = () => {
    const sources = each(() => next() - 0.5);
    return `${each((channel) => (sources[channel] + 0.6 * sources[(channel + 1) % channels]).toFixed(6))}\n`;
  };
  for (let row = 0; row < rows; row += 10_000) {
    appendFileSync(path, Array.from({ length: Math.min(10_000, rows - row) }, line).join(""));
  }
  return [path];
}

async function open(page, files) {
  await page.locator("#files").setInputFiles(files);
  const time = await page.evaluate(() => log.opened);
  for (const refusal of await page.getByRole("alert").allTextContents()) throw new Error(refusal);
  await page.waitForTimeout(500);
  return time;
}

async function megabytes(page) {
  const held = page
    .workers()
    .map((worker) => worker.evaluate(() => self.memory?.buffer.byteLength ?? 0).catch(() => 0));
  const canvases = page.$$eval("canvas", (all) => all.reduce((sum, { width, height }) => sum + 4 * width * height, 0));
  return (await Promise.all([...held, canvases])).reduce((sum, bytes) => sum + bytes) / 1e6;
}

async function browserDecoding(page, files) {
  await page.setContent("<input type=file multiple>");
  await page.locator("input").setInputFiles(files);
  const decode = async () => {
    const start = performance.now();
    for (const file of document.querySelector("input").files) (await createImageBitmap(file)).close();
    return performance.now() - start;
  };
  return repeated(() => page.evaluate(decode));
}

async function repeated(measure, count = REPEATS) {
  const values = [];
  for (let repeat = 0; repeat < count; repeat++) values.push(await measure(repeat));
  return median(values);
}

async function measure(page, files, add) {
  add("first result, first job of a visit", await open(page, files), "ms");
  add("first result, later jobs", await repeated(() => open(page, files)), "ms");
  const redraws = (act) => repeated((repeat) => page.waitForTimeout(300).then(() => page.evaluate(act, repeat)), 7);
  add(
    "redraw after a zoom",
    await redraws((repeat) => redraw(() => named(repeat % 2 ? "Zoom out" : "Zoom in").click())),
    "ms",
  );
  await page.getByText("Edit a weight").click();
  const nudge = () => {
    const slider = document.querySelector(".matrices [type=range]");
    slider.stepUp(5);
    return redraw(() => slider.dispatchEvent(new Event("input")));
  };
  add("redraw after a matrix edit", await redraws(nudge), "ms");

  const [start, download] = [performance.now(), page.waitForEvent("download")];
  await page.evaluate(() => document.querySelector(".titles .primary").click());
  await download;
  add("export as ZIP", performance.now() - start, "ms");
  add("WebAssembly memories and canvases", await megabytes(page), "MB");
  add("longest main-thread task (0 if none passed 50 ms)", await page.evaluate(() => log.longest), "ms");
}

async function cancel(page, files) {
  const cancelled = page.evaluate(async () => {
    await until(() => document.querySelector(".busy"));
    await new Promise((resume) => setTimeout(resume, 60));
    const gone = until(() => !document.querySelector(".busy")).then(() => new Promise(requestAnimationFrame));
    return timed(() => document.querySelector(".busy button").click(), gone);
  });
  await page.locator("#files").setInputFiles(files);
  return cancelled;
}

/** With `large`, also the inputs near the limits, which take minutes. */
export default async function benchmarkPage({ large = false } = {}) {
  const [browser, site, rows] = [await launchChromium(), await serve(), []];
  const folder = mkdtempSync(join(tmpdir(), "minrange-bench-"));
  const adder = (input) => (feature, value, unit) =>
    rows.push({ feature, input, value: Number(value.toFixed(1)), unit });
  const visit = async (use) => {
    const page = await browser.newPage({ viewport: { width: 1440, height: 900 } });
    page.setDefaultTimeout(PATIENCE);
    await page.addInitScript(instrument);
    await page.goto(site.url);
    await page.getByText("Ready to work offline").waitFor();
    await use(page);
    await page.close();
  };
  try {
    const blank = await browser.newPage();
    const [small, photos] = [await photographs(blank, folder, 900, 600), await photographs(blank, folder, 4000, 3000)];
    const inputs = {
      "2 JPEG files of 0.5 MP": small,
      "2 JPEG files of 12 MP": photos,
      "CSV of 5 x 2,000": table(folder, 5, 2000),
      "CSV of 8 x 1,000,000": table(folder, 8, 1_000_000),
    };
    for (const [input, files] of Object.entries(inputs)) {
      if (files.length > 1) adder(input)("the browser's own decoding", await browserDecoding(blank, files), "ms");
      await visit((page) => measure(page, files, adder(input)));
    }
    await visit(async (page) => {
      const add = adder("2 JPEG files of 12 MP");
      add("Cancel", await repeated(() => cancel(page, photos)), "ms");
      for (let job = 1; job <= 20; job++) {
        await open(page, photos);
        if (job === 1 || job === 20) add(`memory after job ${job} of 20`, await megabytes(page), "MB");
      }
    });
    await visit(async (page) => {
      const click = () =>
        timed(
          () => document.querySelector(".gallery a").click(),
          until(() => named("Source 2")),
        );
      adder("the first sample")("from a click to the sources", await page.evaluate(click), "ms");
    });
    const limits = {
      "2 JPEG files of 50 MP": () => photographs(blank, folder, 8660, 5774),
      "CSV of 500 MB": () => table(folder, 8, 6_600_000),
      "CSV of 128 x 100,000": () => table(folder, 128, 100_000),
    };
    for (const [input, make] of large ? Object.entries(limits) : []) {
      const [files, add] = [await make(), adder(input)];
      await visit(async (page) => {
        add("first result, first job of a visit", await open(page, files), "ms");
        add("WebAssembly memories and canvases", await megabytes(page), "MB");
        add("longest main-thread task (0 if none passed 50 ms)", await page.evaluate(() => log.longest), "ms");
      });
    }
  } finally {
    await browser.close();
    site.close();
    rmSync(folder, { recursive: true });
  }
  return rows;
}

if (process.argv[1] === fileURLToPath(import.meta.url)) {
  console.table(await benchmarkPage({ large: process.argv.includes("--large") }));
}
