import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gzipSync } from "node:zlib";
import { expect, onTestFinished, test } from "vitest";
import { DIST, serve } from "./site.mjs";
import {
  button,
  canvas,
  downloaded,
  drawnRecovery,
  eventually,
  file,
  likeness,
  offlineReady,
  photos,
  separatePhotos,
  separateWaves,
  upload,
  useSite,
  waves,
} from "./visitor.mjs";

const visit = useSite();
const SAMPLES = ["reflection", "page", "microscope", "waveforms", "sound", "paper"];

/** Lets a test hold back every fit, and reach every worker that has not been ended. */
function watchWorkers(page) {
  return page.addInitScript(() => {
    Object.assign(window, { workers: new Set(), held: undefined });
    window.Worker = class extends Worker {
      postMessage(message, ...rest) {
        workers.add(this);
        if (window.held && message.path?.[0] === "fit") held.push(() => super.postMessage(message, ...rest));
        else super.postMessage(message, ...rest);
      }
      terminate() {
        workers.delete(this);
        super.terminate();
      }
    };
  });
}

async function startHeldFit(page, files) {
  await page.evaluate(() => Object.assign(window, { held: [] }).held);
  await upload(page, files);
  await eventually(() => page.evaluate(() => held.length)).toBe(1);
  await page.evaluate(() => {
    Object.assign(window, { release: held[0], held: undefined });
  });
}

test("bad input gets one sentence each, and the earlier result stays", async () => {
  const page = await visit();
  const { files, sources } = await separatePhotos(page);
  const refusals = [
    [files.slice(0, 1), /two|another/],
    [[files[0], file("small.png", photos({ width: 90, height: 130 }).files[1].buffer)], /size|shape/],
    [[file("letter.pdf", "%PDF-1.7\n\0\x01\x02")], /letter\.pdf/],
    [[file("short.csv", "a,b\n1,2\n3,5\n")], /rows|samples/],
    [[files[0], file("cut.png", files[1].buffer.subarray(0, 300))], /cut\.png/],
  ];
  for (const [bad, cause] of refusals) {
    await upload(page, bad);
    const sentence = await page.getByRole("alert").textContent();
    expect(sentence).toMatch(cause);
    expect(sentence).toMatch(/^(?!.*\. ).*\.$/);
    await button(page, "Dismiss").click();
  }
  await eventually(() => drawnRecovery(page, sources)).toBeGreaterThan(0.99);
  await separateWaves(page);
});

test("Cancel ends the work, and a slow result never overwrites a newer one", async () => {
  const page = await visit("", { prepare: watchWorkers });
  const { sources } = await separatePhotos(page);
  await startHeldFit(page, photos({ seed: 3 }).files);
  await canvas(page, "Preview of input 2").waitFor();
  await button(page, "Cancel").click();
  await page.evaluate(() => release());
  await eventually(() => drawnRecovery(page, sources)).toBeGreaterThan(0.99);

  await startHeldFit(page, waves().files);
  const newer = photos({ seed: 4 });
  await upload(page, newer.files);
  await eventually(() => drawnRecovery(page, newer.sources)).toBeGreaterThan(0.99);
  await page.evaluate(() => release());
  await button(page, "Invert source 1").click();
  await eventually(() => likeness(page, "Source 1", newer.sources[0])).toBeLessThan(-0.99);
  // One holds the result, and one stands by.
  await eventually(() => page.evaluate(() => workers.size)).toBe(2);
});

test.each(["fails", "dies"])("a worker that %s is replaced, with the result and its edits", async (way) => {
  const page = await visit("", { prepare: watchWorkers });
  const { sources } = await separatePhotos(page);
  await page.getByLabel("Name of source 1").fill("glass");
  await button(page, "Invert source 1").click();
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeLessThan(-0.99);
  const noticed = page.waitForEvent("console");
  await page.evaluate((way) => {
    const [holder] = workers;
    if (way === "fails") holder.dispatchEvent(new ErrorEvent("error"));
    else holder.terminate();
  }, way);
  await noticed;
  await button(page, "Invert source 1").click();
  await eventually(() => likeness(page, "Source 1", sources[0])).toBeGreaterThan(0.99);
  expect((await downloaded(page, () => button(page, "Download source 1").click())).name).toBe("glass.png");
});

test("after one visit, every sample and view works with the server gone", async () => {
  const site = await serve();
  const page = await visit(site.url);
  await offlineReady(page);
  site.close();
  for (const sample of SAMPLES) {
    await page.goto(`${site.url}?sample=${sample}`);
    await canvas(page, "Source 2").waitFor();
    expect(await page.locator(".verdict h2").textContent(), sample).toBe("Good result");
  }
  await page.getByRole("link", { name: "Geometry" }).click();
  await canvas(page, "Range against angle").waitFor();
  await page.getByRole("link", { name: "Playground" }).click();
  await button(page, "Pictures").first().click();
  await page.locator('canvas.still[aria-label="Source 2, by auto"]').waitFor();
  await page.goto(site.url);
  await separatePhotos(page);
});

test("an update waits, and open work stays", async () => {
  const changed = {};
  const site = await serve(changed);
  onTestFinished(site.close);
  const page = await visit(site.url);
  await offlineReady(page);
  const { sources } = await separatePhotos(page);
  changed["sw.js"] = (text) => `${text}\n// A later version.`;
  await page.evaluate(async () => void (await (await navigator.serviceWorker.ready).update()));
  await page.getByText("A new version will start").waitFor();
  expect(await drawnRecovery(page, sources)).toBeGreaterThan(0.99);
});

test("nothing goes to another origin, and the policy stops the page and its workers from trying", async () => {
  const reached = [];
  const other = await serve({ "index.html": () => String(reached.push("index")) });
  onTestFinished(other.close);
  const origins = new Set();
  const prepare = (page) => page.context().on("request", (request) => origins.add(new URL(request.url()).origin));
  const page = await visit("?sample=reflection", { prepare });
  await canvas(page, "Source 2").waitFor();
  expect([...origins]).toEqual([new URL(page.url()).origin]);
  const attempt = (url) =>
    fetch(url, { mode: "no-cors" }).then(
      () => "sent",
      () => "stopped",
    );
  for (const scope of [page, page.workers()[0]]) expect(await scope.evaluate(attempt, other.url)).toBe("stopped");
  expect(reached).toEqual([]);
});

test("a browser without SIMD is told so", async () => {
  const page = await visit("", { prepare: (page) => page.addInitScript("WebAssembly.validate = () => false") });
  expect(await page.getByRole("alert").textContent()).toContain("WebAssembly SIMD");
});

test("one click on the first screen gives a separation, and the site can be installed", async () => {
  const page = await visit();
  await page.getByRole("link", { name: /reflection/ }).click();
  await canvas(page, "Source 2").waitFor();
  await page.goBack();
  await page.getByRole("link", { name: "Your result" }).click();
  await canvas(page, "Source 2").waitFor();
  const session = await page.context().newCDPSession(page);
  const { errors, data } = await session.send("Page.getAppManifest");
  expect(errors).toEqual([]);
  expect(JSON.parse(data)).toMatchObject({ start_url: "./", display: "standalone" });
});

test("the first screen and the whole code keep to their sizes", () => {
  const gzipped = (names) => names.reduce((sum, name) => sum + gzipSync(readFileSync(join(DIST, name))).length, 0);
  const linked = [...readFileSync(join(DIST, "index.html"), "utf8").matchAll(/(?:src|href)="\.\/(.*?)"/g)].map(
    ([, name]) => name,
  );
  expect(linked.some((name) => name.endsWith(".js"))).toBe(true);
  expect(gzipped(["index.html", ...linked])).toBeLessThan(100_000);
  const code = readdirSync(DIST, { recursive: true }).filter((name) => /\.(html|js|css|wasm)$/.test(name));
  expect(gzipped(code)).toBeLessThan(900_000);
});
