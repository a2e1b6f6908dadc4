import { expect, onTestFinished, test } from "vitest";
import { readCsv } from "../support/mixtures.mjs";
import { serve } from "./site.mjs";
import {
  button,
  canvas,
  downloaded,
  dragAcross,
  drawnRecovery,
  eventually,
  file,
  heights,
  matrixOf,
  photos,
  pick,
  separatePhotos,
  separateWaves,
  useSite,
} from "./visitor.mjs";

const visit = useSite();

/** The scores in decibels, once every method has caught up with the set-up. */
async function scores(page) {
  await eventually(() => page.locator(".method[aria-busy=false] .score").count()).toBe(3);
  const [avosica, range, auto] = (await page.locator(".score strong").allTextContents()).map((text) =>
    Number(/-?[\d.]+/.exec(text)),
  );
  return { avosica, range, auto };
}

test("dragging a side of the parallelogram changes the sources", async () => {
  // Wide enough for the sources beside the plot to be drawn pixel for pixel.
  const page = await visit("", { viewport: { width: 1600, height: 900 } });
  const { sources } = await separatePhotos(page);
  await page.getByRole("link", { name: "Geometry" }).click();
  const grip = page.getByRole("slider", { name: "Sides of Source 1" }).locator("circle").first();
  await dragAcross(grip, [0.5, 0.5], [5, 5]);
  await eventually(() => drawnRecovery(page, sources)).toBeLessThan(0.97);
  await button(page, "Reset").click();
  await eventually(() => drawnRecovery(page, sources)).toBeGreaterThan(0.99);
});

test("a side follows the keyboard and a finger, and the replay ends on the fit", async () => {
  const page = await visit("", { hasTouch: true });
  const { sources } = await separateWaves(page);
  const fitted = await matrixOf(page);
  await page.getByRole("link", { name: "Geometry" }).click();
  const sides = page.getByRole("slider", { name: "Sides of Source 2" });
  const angle = async () => Number(await sides.getAttribute("aria-valuenow"));
  const start = await angle();
  for (let press = 0; press < 3; press++) await sides.press("PageUp");
  await eventually(angle).toBeCloseTo((start + 30) % 180, 0);
  await eventually(() => drawnRecovery(page, sources, heights)).toBeLessThan(0.92);

  // The turn has swung the side's outer grip off the plot.
  const [{ x, y }, turned] = [await sides.locator("circle").nth(1).boundingBox(), await angle()];
  const session = await page.context().newCDPSession(page);
  const touch = (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
  await touch("touchStart", { x: x + 6, y: y + 6 });
  await touch("touchMove", { x: x + 40, y: y + 40 });
  await touch("touchEnd");
  await eventually(angle).not.toBe(turned);

  await button(page, "Reset").click();
  await eventually(() => matrixOf(page)).toBe(fitted);
  await button(page, "Replay the solver").click();
  await eventually(() => matrixOf(page)).not.toBe(fitted);
  await button(page, "Replay the solver").waitFor();
  await eventually(() => matrixOf(page)).toBe(fitted);
});

test("a shared link gives the same scores and the same mixtures", async () => {
  const page = await visit("?view=playground", { permissions: ["clipboard-read", "clipboard-write"] });
  const before = await scores(page);
  await button(page, "Random").click();
  await page.waitForURL(/seed=\d\d/);
  await page.getByRole("slider", { name: "Noise" }).fill("0.05");
  await page.waitForURL(/noise=0.05/);
  const shared = await scores(page);
  expect(shared).not.toEqual(before);
  await button(page, "Copy link").click();

  const friend = await visit(await page.evaluate(() => navigator.clipboard.readText()));
  expect(await scores(friend)).toEqual(shared);
  const mixtures = async (of) =>
    readCsv((await downloaded(of, () => button(of, "Download the mixtures").click())).bytes);
  const saved = await mixtures(page);
  expect(saved["mixture-2"]).toHaveLength(2000);
  expect(await mixtures(friend)).toEqual(saved);
});

test("the playground shows where each method fails", async () => {
  const page = await visit("?view=playground");
  expect(Math.min(...Object.values(await scores(page)))).toBeGreaterThan(25);
  await button(page, "Correlated").click();
  const correlated = await scores(page);
  expect(correlated.range).toBeGreaterThan(correlated.avosica + 10);
  await button(page, "Heavy tails").click();
  const heavy = await scores(page);
  expect(heavy.auto).toBeGreaterThan(Math.max(heavy.avosica, heavy.range) + 10);
});

test("your own pictures can be mixed, but not linked to", async () => {
  const page = await visit("?view=playground&sources=pictures&quality=80");
  const builtIn = await scores(page);
  expect(builtIn.auto).toBeGreaterThan(25);
  await pick(page, "Use two of your own", [photos({ seed: 1 }).files[0], photos({ seed: 2 }).files[0]]);
  await eventually(() => scores(page)).not.toEqual(builtIn);
  expect(await button(page, "Copy link").isDisabled()).toBe(true);
  await pick(page, "Use two of your own", [file("notes.png", "\0\x01\x02")]);
  expect(await page.getByRole("alert").textContent()).toContain("notes.png");
});

test("an edited link is refused, and the page goes on", async () => {
  const page = await visit("?view=playground&length=999999999");
  expect(await page.getByRole("alert").textContent()).toContain("samples");
  await button(page, "Noisy").click();
  expect((await scores(page)).auto).toBeGreaterThan(15);
});

test("another site can embed a sample and the playground", async () => {
  const site = await serve();
  const frames = ["sample=reflection", "view=playground"].map(
    (query) => `<iframe src="${site.url}?embed&${query}" width="720" height="420"></iframe>`,
  );
  const host = await serve({ "index.html": () => frames.join("") });
  onTestFinished(() => void [site, host].map(({ close }) => close()));
  const page = await visit(host.url);
  for (const frame of [0, 1].map((index) => page.locator("iframe").nth(index).contentFrame())) {
    await canvas(frame, "Source 2").first().waitFor();
    expect(await frame.getByRole("banner").count()).toBe(0);
    expect(await frame.getByRole("link", { name: "Open in Minrange" }).getAttribute("href")).not.toContain("embed");
  }
});
