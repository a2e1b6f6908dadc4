import { describe, expect, test } from "vitest";
import instantiate from "../../web/pkg/core/minrange.js";
import * as minrange from "../../web/pkg/lib/index.js";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const { sources, channels } = data.signals();
const scenes = data.pictures();
const shots = scenes.files.map((bytes, i) => ({ name: `${"ab"[i]}.png`, bytes }));

describe.each([false, true])("with worker: %s", (worker) => {
  test("separate recovers the sources, reports progress and leaves its input alone", async () => {
    const given = channels.map((channel) => channel.slice());
    const heard = [];
    const result = await minrange.separate(given, { worker, names: ["x", "y"], onProgress: (now) => heard.push(now) });
    expect(result.sources[0]).toBeInstanceOf(Float32Array);
    expect(data.recovery(result.sources, sources)).toBeGreaterThan(0.999);
    expect(result.model).toMatchObject({ channels: ["x", "y"], highpass: null, verdict: { level: "good" } });
    expect(heard.length).toBeGreaterThan(0);
    expect(heard.every(({ stage, done }) => stage === "fitting" && done >= 0 && done <= 1)).toBe(true);
    expect(given).toEqual(channels);
  });

  test("fit, transform, inverseTransform and remove agree", async () => {
    const model = JSON.parse(JSON.stringify(await minrange.fit(channels, { worker })));
    const found = await minrange.transform(model, channels, { worker });
    expect(found).toEqual((await minrange.separate(channels)).sources);
    const again = await minrange.inverseTransform(model, found, { worker });
    expect(data.largestDifference(again[1], channels[1])).toBeLessThan(1e-6);
    expect(await minrange.remove(model, channels, [], { worker })).toEqual(channels);
    const [without] = await minrange.remove(model, channels, [0], { worker });
    expect(data.correlation(without, found[1])).toBeGreaterThan(0.9999);
  });

  test.each([
    ["input", () => minrange.separate([channels[0]], { worker })],
    ["input", () => minrange.separate([channels[0], channels[1].subarray(1)], { worker })],
    ["input", () => minrange.separate([channels[0], [...channels[1].subarray(1), null]], { worker })],
    ["input", () => minrange.separate(channels[0], { worker })],
    ["input", () => minrange.separateFiles(["a.png"], { worker })],
    ["option", () => minrange.separate(channels, { worker, method: "best" })],
    ["option", () => minrange.separate(channels, { worker, source: 1 })],
    ["option", () => minrange.separate(channels, { worker, m: Number.NaN })],
    ["option", () => minrange.separate(channels, { worker, names: ["one"] })],
    ["option", async () => minrange.remove(await minrange.fit(channels), channels, [2], { worker })],
    ["limit", () => minrange.separate(Array(300).fill([1, 2]), { worker })],
    ["model", () => minrange.transform({}, channels, { worker })],
    ["model", async () => minrange.transform(await minrange.fit(channels), [...channels, channels[0]], { worker })],
    [
      "file",
      () => minrange.separateFiles([shots[0], { name: "b.png", bytes: shots[1].bytes.subarray(0, 99) }], { worker }),
    ],
  ])("refusal %# is a MinrangeError of kind %s", async (kind, call) => {
    const error = await call().catch((thrown) => thrown);
    expect(error).toBeInstanceOf(minrange.MinrangeError);
    expect(error.kind).toBe(kind);
  });

  test("a signal rejects the call, before or during it", async () => {
    await expect(minrange.fit(channels, { worker, signal: AbortSignal.abort("early") })).rejects.toBe("early");
    const controller = new AbortController();
    const options = { worker, signal: controller.signal, onProgress: () => controller.abort("late") };
    await expect(minrange.fit(channels, options)).rejects.toBe("late");
  });

  test("what onProgress throws rejects the call", async () => {
    const onProgress = () => JSON.parse("{");
    await expect(minrange.fit(channels, { worker, onProgress })).rejects.toThrow(SyntaxError);
  });

  test("files give what the command line writes, and a model applies to them", async () => {
    const here = folder(Object.fromEntries(shots.map(({ name, bytes }) => [name, bytes])));
    here.minrange("separate a.png b.png --out out --remove 2");
    const { files, model } = await minrange.separateFiles(shots, { worker, remove: [1] });
    expect(model).toEqual(here.json("out/model.json"));
    expect(files.map(({ name }) => name).sort()).toEqual(here.list("out"));
    for (const { name, bytes } of files) expect(here.read(`out/${name}`).equals(bytes)).toBe(true);

    const [group] = await minrange.applyToFiles(model, shots, { worker });
    expect(data.correlation(data.readPng(group.files[0].bytes).grey, scenes.sources[0])).toBeGreaterThan(0.995);
    expect(await minrange.inspectFiles(shots, { worker })).toMatchObject({ kind: "pictures", width: 240 });
  });
});

test("any array of numbers gives the same model", async () => {
  const single = channels.map((channel) => Float32Array.from(channel));
  const model = await minrange.fit(single);
  expect(await minrange.fit(single.map((channel) => Array.from(channel)))).toEqual(model);
  expect(await minrange.fit(single.map((channel) => Float64Array.from(channel)))).toEqual(model);
});

test("a gap keeps its place", async () => {
  const result = await minrange.separate([channels[0].with(7, Number.NaN), channels[1]]);
  expect(result.sources.map((source) => source.findLastIndex(Number.isNaN))).toEqual([7, 7]);
});

test("with a signal, the caller stays free to abort from a timer", async () => {
  const long = data.signals({ length: 500_000 }).channels;
  const signal = AbortSignal.timeout(1);
  await expect(minrange.fit(long, { method: "avosica", signal })).rejects.toMatchObject({ name: "TimeoutError" });
});

test("twenty jobs in a row, refusals among them, do not grow memory", async () => {
  const large = data.signals({ length: 200_000 }).channels;
  const round = async () => {
    await minrange.separate(large);
    await minrange.separate(large, { sources: 3 }).catch(() => {});
    await minrange.separateFiles(shots);
  };
  await round();
  await round();
  const { memory } = await instantiate();
  const before = memory.buffer.byteLength;
  expect(before).toBeGreaterThan(large[0].byteLength * 2);
  for (let job = 0; job < 20; job++) await round();
  expect(memory.buffer.byteLength).toBe(before);
});
