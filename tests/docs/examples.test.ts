// Runs the examples in the manual. The Rust ones run with the crate's own documentation tests.
import { mkdirSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { output, root } from "../../web/scripts/shell.mjs";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

function examples(page, language) {
  const text = readFileSync(join(root, page), "utf8");
  const blocks = [...text.matchAll(new RegExp(`^\`\`\`${language}\\n(.*?)^\`\`\``, "gms"))].map((match) => match[1]);
  expect(blocks.length).toBeGreaterThan(0);
  return blocks.join("\n");
}

function recording(seed) {
  const { channels } = data.signals({ seed });
  return data.csv({ time: channels[0].map((_, row) => row / 100), left: channels[0], right: channels[1] });
}

function withInputs() {
  const [a, b] = data.pictures().files;
  return folder({
    "a.png": a,
    "b.png": b,
    "recording.csv": recording(0),
    "monday.csv": recording(1),
    "tuesday.csv": recording(2),
  });
}

test("the library's examples print what their comments say", () => {
  const code = examples("docs/library.md", "js");
  const here = withInputs();
  mkdirSync(here.path("node_modules"));
  symlinkSync(root, here.path("node_modules/minrange"), "junction");
  here.write("examples.mjs", code);
  const promised = [...code.matchAll(/console\.log.*; \/\/ (.*)/g)].map((match) => match[1]);
  expect(here.run(process.execPath, ["examples.mjs"]).trimEnd().split("\n")).toEqual(promised);
});

test("the command line's examples succeed, in the order given", () => {
  const here = withInputs();
  for (const line of examples("docs/command-line.md", "sh").split("\n").filter(Boolean)) {
    expect(here.attempt(line.replace(/^minrange /, "")), line).toMatchObject({ status: 0 });
  }
  expect(here.list("week")).toContain("monday-sources.csv");
});

test.for(["off", "101"])("the NumPy lines give what the command line does, with --highpass %s", (window, { skip }) => {
  const python = ["python3", "python"].find((name) => output(name, "-c", "import numpy") !== undefined);
  if (!python) skip("Python with NumPy is not installed");
  const here = withInputs();
  here.minrange(`separate recording.csv --out clean --remove 2 --highpass ${window}`);
  here.write(
    "apply.py",
    `${examples("docs/model.md", "python")}\nprint(json.dumps([sources.tolist(), rebuilt.tolist()]))`,
  );
  const computed = JSON.parse(here.run(python, ["apply.py"])).flat();
  const written = ["sources", "recording-rebuilt"].flatMap((name) =>
    Object.values(data.readCsv(here.read(`clean/${name}.csv`))).slice(1),
  );
  expect(written).toHaveLength(4);
  for (const [i, column] of written.entries()) expect(data.largestDifference(column, computed[i])).toBeLessThan(1e-5);
});

test("the Rust example runs", { timeout: 20 * 60_000 }, () => {
  expect(output("cargo", "run", "--locked", "--quiet", "--example", "separate")).toMatch(/\[1\.000, 0\.(49|50)\d\]/);
});
