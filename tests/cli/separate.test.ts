import { expect, test } from "vitest";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const { sources, channels } = data.signals();
const time = Array.from(channels[0], (_, row) => (row / 100).toFixed(2));
const table = data.csv({ time, left: channels[0], right: channels[1] });
const scenes = data.pictures();
const shots = { "a.png": scenes.files[0], "b.png": scenes.files[1] };

test.each(["auto", "range", "avosica"])("%s separates a table and keeps its time column as typed", (method) => {
  const here = folder({ "in.csv": table });
  const { status, stdout, stderr } = here.attempt(`separate in.csv --out new/out --method ${method}`);
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
  expect(stderr).toMatch(/Verdict: good/);
  expect(here.list("new/out")).toEqual(["model.json", "sources.csv"]);
  expect(here.json("new/out/model.json")).toMatchObject({ method, channels: ["left", "right"], version: 1 });
  const { time: _, ...found } = data.readCsv(here.read("new/out/sources.csv"));
  expect(data.recovery(Object.values(found), sources)).toBeGreaterThan(0.999);
  expect(String(here.read("new/out/sources.csv")).split("\n")[11]).toMatch(/^0\.10,/);
});

test("pictures come out in the order of the inputs that they dominate", () => {
  const here = folder(shots);
  here.minrange("separate a.png b.png --out out");
  expect(here.list("out")).toEqual(["model.json", "source-1.png", "source-2.png"]);
  for (const [i, scene] of scenes.sources.entries()) {
    const picture = data.readPng(here.read(`out/source-${i + 1}.png`));
    expect(picture).toMatchObject({ width: 240, height: 180, depth: 8 });
    expect(data.correlation(picture.grey, scene)).toBeGreaterThan(0.995);
  }
});

test("sound comes out as sound, at its own rate", () => {
  const here = folder({ "in.wav": data.wav(channels, 22050) });
  here.minrange("separate in.wav --out out");
  const found = [1, 2].map((number) => data.readWav(here.read(`out/source-${number}.wav`)));
  expect(found.map(({ rate }) => rate)).toEqual([22050, 22050]);
  const samples = found.map((sound) => sound.samples);
  expect(data.recovery(samples, sources)).toBeGreaterThan(0.999);
});

test("each format holds what its name says", () => {
  const here = folder({ ...shots, "in.csv": table });
  here.minrange("separate a.png b.png --out deep --format png16");
  expect(data.readPng(here.read("deep/source-1.png")).depth).toBe(16);
  here.minrange("separate a.png b.png --out float --format tiff");
  const floats = JSON.parse(here.minrange("inspect float/source-1.tif float/source-2.tif"));
  expect(floats).toMatchObject({ kind: "pictures", width: 240, height: 180 });
  here.minrange("separate in.csv --out numpy --format npy --matrices");
  expect(here.list("numpy")).toEqual(["mixing.csv", "model.json", "sources.npy", "unmixing.csv"]);
  expect(JSON.parse(here.minrange("inspect numpy/sources.npy")).rows).toBe(4000);
  expect(data.readCsv(here.read("numpy/unmixing.csv")).left).toEqual(
    here.json("numpy/model.json").unmixing.map((row) => row[0]),
  );
});

test("--zip holds the same files", () => {
  const here = folder(shots);
  here.minrange("separate a.png b.png --out loose");
  here.minrange("separate a.png b.png --out packed --zip");
  expect(here.list("packed")).toEqual(["minrange.zip"]);
  const zip = here.read("packed/minrange.zip");
  for (const name of here.list("loose"))
    expect(zip.includes(name) && zip.includes(here.read(`loose/${name}`))).toBe(true);
});

test("--remove leaves the other source in every input, and removing none gives the inputs back", () => {
  const here = folder({ ...shots, "in.csv": table });
  here.minrange("separate in.csv --out one --remove 1");
  const rebuilt = data.readCsv(here.read("one/in-rebuilt.csv"));
  const kept = data.readCsv(here.read("one/sources.csv"))["Source 2"];
  for (const name of ["left", "right"]) expect(data.correlation(rebuilt[name], kept)).toBeGreaterThan(0.9999);

  here.minrange("separate in.csv --out none --remove none");
  expect(data.readCsv(here.read("none/in-rebuilt.csv"))).toEqual(data.readCsv(table));
  here.minrange("separate a.png b.png --out same --remove none");
  expect(data.readPng(here.read("same/b-rebuilt.png")).grey).toEqual(scenes.channels[1]);
  here.minrange("separate a.png b.png --out clean --remove 2");
  expect(data.correlation(data.readPng(here.read("clean/b-rebuilt.png")).grey, scenes.sources[0])).toBeGreaterThan(
    0.995,
  );
});

test("overrides reach the fit", () => {
  const here = folder({ ...shots, "in.csv": table });
  const model = (options) => {
    here.minrange(`separate ${options} --out out --force`);
    return here.json("out/model.json");
  };
  expect(model("in.csv --method range --m 7")).toMatchObject({ estimator: "range", m: 7 });
  expect(model("in.csv --estimator learned --highpass 101")).toMatchObject({
    estimator: "learned",
    highpass: { window: 101 },
  });
  expect(model("in.csv --sources 1").unmixing).toHaveLength(1);
  expect(model("in.csv --columns right,2").channels).toEqual(["right", "left"]);
  expect(model("in.csv --region 0,0.5").unmixing).not.toEqual(model("in.csv").unmixing);
  expect(model("in.csv --method avosica --tau 2 --beta 0.5").unmixing).not.toEqual(
    model("in.csv --method avosica").unmixing,
  );
  expect(model("in.csv --method range --coverage 0.9").m).toBeGreaterThan(
    model("in.csv --method range --coverage 0.99").m,
  );
  expect(model("a.png b.png --tone linear --align off --block 2 --tinted no").tone).toBe("linear");
});

test("inspect tells how a table was read", () => {
  const here = folder({ "in.csv": "time;a;b;flag\n0,0;1,5;4;7\n0,1;2,5;0;7\n0,2;0,5;2;7\n0,3;3,5;6;7\n" });
  expect(JSON.parse(here.minrange("inspect in.csv"))).toMatchObject({
    kind: "table",
    rows: 4,
    time: "time",
    channels: [
      { name: "a", min: 0.5, mean: 2, max: 3.5 },
      { name: "b", min: 0, mean: 3, max: 6 },
    ],
    leftOut: expect.arrayContaining([expect.objectContaining({ name: "flag" })]),
  });
});
