import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, linkSync, readFileSync, truncateSync } from "node:fs";
import { expect, test } from "vitest";
import { BIN, folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const { channels } = data.signals();
const table = data.csv({ left: channels[0], right: channels[1] });
const scenes = data.pictures();
const files = {
  "in.csv": table,
  "short.csv": "a,b\n1,2\n3,1\n",
  "a.png": scenes.files[0],
  "cut.png": scenes.files[1].subarray(0, 500),
  "other.png": data.pictures({ width: 60, height: 180 }).files[0],
  "photo.png": data.png([...scenes.channels, scenes.channels[0].map((value) => 255 - value)], 240, 180),
  "program.bin": Buffer.from([0x7f, 0x45, 0x4c, 0x46, 0, 0, 0, 0, 1, 2, 3]),
};

test.each([
  "",
  "unmix in.csv",
  "separate in.csv",
  "separate --out out",
  "separate in.csv --out out --colour",
  "separate in.csv --out out --method best",
  "separate in.csv --out out --sources 0",
  "separate in.csv --out out --m many",
  "separate in.csv --out out --format gif",
  "separate in.csv --out out --region 0.5",
  "separate in.csv --out out --header maybe",
  "apply in.csv --out out",
  "apply in.csv in.csv --out out --method range",
  "inspect in.csv --out out",
])("'%s' is a wrong call", (line) => {
  const here = folder({ "in.csv": table });
  expect(here.attempt(line)).toMatchObject({
    status: 2,
    stdout: "",
    stderr: expect.stringMatching(/^minrange: .*\.\nSee/),
  });
  expect(here.list()).toEqual(["in.csv"]);
});

test.each([
  ["separate absent.csv", /absent\.csv/],
  ["separate .", /cannot be read/],
  ["separate a.png", /two/],
  ["separate photo.png", /two shots.*--colour-planes/],
  ["separate a.png cut.png", /cut\.png/],
  ["separate a.png other.png", /size/],
  ["separate a.png in.csv", /in\.csv/],
  ["separate program.bin", /program\.bin/],
  ["separate short.csv", /rows|samples/],
  ["separate in.csv --sources 3", /sources/],
  ["separate in.csv --columns left,absent", /absent/],
  ["separate in.csv --remove 3", /no source "3"/],
  ["separate in.csv --format png", /png/],
  ["apply a.png in.csv", /a\.png/],
])("'%s' is refused in one line, with nothing written", (line, cause) => {
  const here = folder(files);
  const { status, stderr } = here.attempt(`${line} --out new/out`);
  expect(status).toBe(1);
  expect(stderr).toMatch(/^minrange: .*\.\n$/);
  expect(stderr).toMatch(cause);
  expect(here.list()).toEqual(Object.keys(files).sort());
});

test("the planes of a photograph are separated when asked for", () => {
  const here = folder(files);
  here.minrange("separate photo.png --colour-planes --out out --remove none");
  expect(data.readPng(here.read("out/photo-rebuilt.png")).planes).toEqual(data.readPng(files["photo.png"]).planes);
});

test("a file past the limit is refused before it is read", () => {
  const here = folder({ "huge.csv": table });
  truncateSync(here.path("huge.csv"), 5e9);
  expect(here.attempt("separate huge.csv --out out")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/huge\.csv/),
  });
});

test("existing files are replaced only with --force", () => {
  const here = folder({ "in.csv": table, "out/sources.csv": "mine" });
  expect(here.attempt("separate in.csv --out out")).toMatchObject({
    status: 1,
    stderr: expect.stringMatching(/--force/),
  });
  expect(here.list("out")).toEqual(["sources.csv"]);
  expect(String(here.read("out/sources.csv"))).toBe("mine");
  here.minrange("separate in.csv --out out --force");
  expect(here.list("out")).toEqual(["model.json", "sources.csv"]);
  expect(String(here.read("out/sources.csv"))).toMatch(/^Source 1/);
});

test("an input is never replaced, under any name", () => {
  const here = folder({ "out/sources.csv": table });
  linkSync(here.path("out/sources.csv"), here.path("linked.csv"));
  for (const input of ["out/../out/sources.csv", "linked.csv"]) {
    const refusal = { status: 1, stderr: expect.stringMatching(/is an input/) };
    expect(here.attempt(`separate ${input} --out out --force`)).toMatchObject(refusal);
    expect(String(here.read("out/sources.csv"))).toBe(table);
  }
});

test.skipIf(process.platform === "win32")("a write that fails leaves nothing behind", () => {
  const here = folder({ "in.csv": table });
  const limited = ["-c", 'trap "" XFSZ; ulimit -f 8; exec "$@"', "sh", process.execPath, BIN];
  expect(here.spawn("sh", [...limited, "separate", "in.csv", "--out", "out"]).status).toBe(1);
  expect(here.list()).toEqual(["in.csv"]);
});

test.skipIf(process.platform === "win32")("an interrupted batch leaves nothing behind", async () => {
  const here = folder({ "in.csv": table, "known.csv": data.MIXING.join("\n") });
  const args = [BIN, "apply", "known.csv", ...Array(5000).fill("in.csv"), "--out", "out"];
  const child = spawn(process.execPath, args, { cwd: here.path() });
  await expect.poll(() => existsSync(here.path("out")), { interval: 5, timeout: 60_000 }).toBe(true);
  child.kill("SIGINT");
  expect(await once(child, "exit")).toEqual([null, "SIGINT"]);
  expect(here.list()).toEqual(["in.csv", "known.csv"]);
});

test("the help names every option that the manual does", () => {
  const here = folder();
  const options = (text) => [...new Set(text.match(/--[a-z][a-z-]*/g))].sort();
  const manual = readFileSync(new URL("../../docs/command-line.md", import.meta.url), "utf8");
  expect(options(here.minrange("--help"))).toEqual(options(manual));
});
