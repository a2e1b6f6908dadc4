import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { separate } from "../../web/pkg/lib/index.js";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const [first, second] = [0, 1].map((seed) => data.signals({ seed }));
const table = ({ channels }) => data.csv({ left: channels[0], right: channels[1] });
const sourcesIn = (here, name) => Object.values(data.readCsv(here.read(name)));

function fittedOnTable() {
  const here = folder({ "a.csv": table(first), "b.csv": table(second) });
  here.minrange("separate a.csv --out fit");
  return here;
}

test("a model gives its own table the same sources, and separates the rest of a batch", () => {
  const here = fittedOnTable();
  here.minrange("apply fit/model.json a.csv b.csv --out out --remove 2");
  expect(here.list("out")).toEqual(["a-rebuilt.csv", "a-sources.csv", "b-rebuilt.csv", "b-sources.csv"]);
  expect(here.read("out/a-sources.csv").equals(here.read("fit/sources.csv"))).toBe(true);
  expect(data.recovery(sourcesIn(here, "out/b-sources.csv"), second.sources)).toBeGreaterThan(0.999);
});

test("columns are matched by name, and a missing one is named", () => {
  const here = fittedOnTable();
  here.write("moved.csv", data.csv({ other: second.sources[0], right: first.channels[1], left: first.channels[0] }));
  here.minrange("apply fit/model.json moved.csv --out out");
  expect(sourcesIn(here, "out/moved-sources.csv")).toEqual(sourcesIn(here, "fit/sources.csv"));

  here.write("wrong.csv", data.csv({ left: first.channels[0], middle: first.channels[1] }));
  const { status, stderr } = here.attempt("apply fit/model.json a.csv wrong.csv --out refused");
  expect(status).toBe(1);
  expect(stderr).toMatch(/wrong\.csv/);
  expect(stderr).toMatch(/right/);
  expect(here.list()).not.toContain("refused");
});

test("columns that were picked by number are picked again", () => {
  const here = folder({ "a.csv": table(first).replace("left,right\n", "") });
  here.minrange("separate a.csv --out fit --columns 2,1");
  here.minrange("apply fit/model.json a.csv --out out");
  expect(sourcesIn(here, "out/a-sources.csv")).toEqual(sourcesIn(here, "fit/sources.csv"));
});

test("inputs of the same name do not overwrite each other's outputs", () => {
  const here = fittedOnTable();
  here.write("later/a.csv", table(second));
  here.minrange("apply fit/model.json a.csv later/a.csv --out out");
  expect(here.list("out")).toHaveLength(2);
});

test("pictures go in groups, and each source is named after the input that it dominates", () => {
  const [one, two] = [0, 1].map((seed) => data.pictures({ seed }));
  const here = folder({
    "1r.png": one.files[0],
    "1v.png": one.files[1],
    "2r.png": two.files[0],
    "2v.png": two.files[1],
  });
  here.minrange("separate 1r.png 1v.png --out fit");
  here.minrange("apply fit/model.json 1r.png 1v.png 2r.png 2v.png --out out");
  expect(here.list("out")).toEqual(["1r-source-1.png", "1v-source-2.png", "2r-source-1.png", "2v-source-2.png"]);
  expect(here.read("out/1v-source-2.png").equals(here.read("fit/source-2.png"))).toBe(true);
  expect(data.correlation(data.readPng(here.read("out/2v-source-2.png")).grey, two.sources[1])).toBeGreaterThan(0.99);

  expect(here.attempt("apply fit/model.json 1r.png 1v.png 2r.png --out odd")).toMatchObject({
    status: 1,
    stderr: expect.stringContaining("groups of 2"),
  });
  here.write("a.csv", table(first));
  here.minrange("separate a.csv --out signals");
  expect(here.attempt("apply signals/model.json 1r.png --out odd").status).toBe(1);
});

test("a known mixing matrix gives the sources in their own units", () => {
  const scenes = data.pictures();
  const known = data.MIXING.join("\n");
  const here = folder({
    "known.csv": known,
    "a.csv": table(first),
    "x.png": scenes.files[0],
    "y.png": scenes.files[1],
  });
  here.minrange("apply known.csv a.csv --out out");
  for (const [i, source] of sourcesIn(here, "out/a-sources.csv").entries()) {
    expect(data.largestDifference(source, first.sources[i])).toBeLessThan(1e-5);
  }
  here.minrange("apply known.csv x.png y.png --out out");
  expect(data.correlation(data.readPng(here.read("out/y-source-2.png")).grey, scenes.sources[1])).toBeGreaterThan(
    0.995,
  );

  here.write("singular.csv", "1,2\n2,4\n");
  expect(here.attempt("apply singular.csv a.csv --out refused").status).toBe(1);
});

test("an exported mixing matrix can be applied again", () => {
  const here = folder({ "a.csv": table(first) });
  here.minrange("separate a.csv --out fit --matrices");
  here.minrange("apply fit/mixing.csv a.csv --out out");
  expect(data.recovery(sourcesIn(here, "out/a-sources.csv"), first.sources)).toBeGreaterThan(0.999);
});

test("a model that was fitted on arrays takes the columns of a table in order", async () => {
  const { model } = await separate(second.channels);
  const here = folder({ "a.csv": table(first), "arrays.json": JSON.stringify(model) });
  here.minrange("apply arrays.json a.csv --out out");
  expect(data.recovery(sourcesIn(here, "out/a-sources.csv"), first.sources)).toBeGreaterThan(0.999);
});

// These two files stand for every model that users have saved. Never regenerate them.
test("version 1 models still open and give their sources", () => {
  const saved = (name) => readFileSync(new URL(`./saved/${name}.json`, import.meta.url));
  const scenes = data.pictures();
  const here = folder({ "a.csv": table(first), "a.png": scenes.files[0], "b.png": scenes.files[1] });
  here.write("signals.json", saved("signals-v1"));
  here.write("pictures.json", saved("pictures-v1"));
  here.minrange("apply signals.json a.csv --out out");
  expect(data.recovery(sourcesIn(here, "out/a-sources.csv"), first.sources)).toBeGreaterThan(0.999);
  here.minrange("apply pictures.json a.png b.png --out out");
  expect(data.correlation(data.readPng(here.read("out/a-source-1.png")).grey, scenes.sources[0])).toBeGreaterThan(
    0.995,
  );

  here.write("future.json", JSON.stringify({ ...here.json("signals.json"), version: 2 }));
  expect(here.attempt("apply future.json a.csv --out later")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/version/),
  });
});
