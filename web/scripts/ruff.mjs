// Lints the Python files with Ruff's WebAssembly build, which needs no Python. `ruff.toml` says the same to editors.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { PositionEncoding, Workspace } from "@astral-sh/ruff-wasm-nodejs";
import { root } from "./shell.mjs";

const ruff = new Workspace({ "line-length": 120 }, PositionEncoding.Utf16);
const names = readdirSync(join(root, "tests"), { recursive: true, encoding: "utf8" });

for (const name of names.filter((each) => each.endsWith(".py"))) {
  const text = readFileSync(join(root, "tests", name), "utf8");
  /** @type {import("@astral-sh/ruff-wasm-nodejs").Diagnostic[]} */
  const found = ruff.check(text);
  const problems = found.map(({ code, message, start_location }) => `${start_location.row}: ${code} ${message}`);
  if (ruff.format(text) !== text) problems.push(" run `ruff format` on it");
  for (const problem of problems) console.error(`tests/${name}:${problem}`);
  if (problems.length > 0) process.exitCode = 1;
}
