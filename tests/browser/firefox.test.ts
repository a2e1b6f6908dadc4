import { test } from "vitest";
import { launchFirefox } from "../support/browsers.mjs";
import { serve } from "./site.mjs";
import { canvas, offlineReady, separatePhotos, separateWaves, useSite } from "./visitor.mjs";

const visit = useSite(launchFirefox);

test("Firefox separates two pictures, then a table", async () => {
  const page = await visit();
  await separatePhotos(page);
  await separateWaves(page);
});

test("Firefox reloads and works with the server gone", async () => {
  const site = await serve();
  const page = await visit(site.url);
  await offlineReady(page);
  site.close();
  await page.reload();
  await page.getByRole("link", { name: /reflection/ }).click();
  await canvas(page, "Source 2").waitFor();
  await separateWaves(page);
});
