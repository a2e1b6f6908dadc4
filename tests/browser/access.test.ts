import axe from "axe-core";
import { describe, expect, test } from "vitest";
import { button, canvas, file, upload, useSite } from "./visitor.mjs";

const visit = useSite();

async function unfold(page) {
  await page.locator("details").evaluateAll((all) => all.map((details) => Object.assign(details, { open: true }).open));
  await button(page, "Remove source 2 from the inputs").click();
  await canvas(page, "Rebuilt input 1").waitFor();
}

const VIEWS = {
  "the first screen": ["", (page) => page.getByRole("link", { name: /reflection/ }).waitFor()],
  "a refusal": [
    "",
    (page) => upload(page, [file("one.csv", "a,b\n1,x\n2,3\n")]).then(() => page.getByRole("alert").waitFor()),
  ],
  pictures: [
    "?sample=reflection",
    (page) =>
      button(page, "Adjust the levels of source 1")
        .click()
        .then(() => unfold(page)),
  ],
  signals: ["?sample=waveforms", unfold],
  geometry: ["?sample=paper&view=geometry", (page) => canvas(page, "Range against angle").waitFor()],
  playground: ["?view=playground", (page) => canvas(page, "Source 2, by auto").waitFor()],
  "an embedded sample": ["?embed&sample=sound", (page) => canvas(page, "Source 2").waitFor()],
};

describe.each([
  ["light", 1280],
  ["dark", 360],
])("in the %s theme, %i pixels wide", (colorScheme, width) => {
  test.each(Object.keys(VIEWS))("%s has no serious fault and fits the window", async (name) => {
    const [address, reach] = VIEWS[name];
    const page = await visit(address, { colorScheme, viewport: { width, height: 800 }, serviceWorkers: "block" });
    await reach(page);
    await page.evaluate(axe.source);
    const { violations } = await page.evaluate(() => window.axe.run({ resultTypes: ["violations"] }));
    const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
    expect(serious.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  });
});
