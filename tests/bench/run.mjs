// `npm run bench -- [package] [command] [crate] [page] [--large]`: prints a Markdown table for each interface.
import { mkdtempSync, rmSync } from "node:fs";
import { cpus, tmpdir } from "node:os";
import { join } from "node:path";
import { readJson } from "../../web/scripts/shell.mjs";
import { python } from "../evidence/python.mjs";
import { benchmarkCommand, benchmarkCrate, benchmarkPackage } from "./interfaces.mjs";
import benchmarkPage from "./page.mjs";

const words = process.argv.slice(2);
const named = words.filter((word) => !word.startsWith("--"));
const wanted = (name) => named.length === 0 || named.includes(name);
const figure = (value) => (value < 100 ? value.toPrecision(2) : value.toFixed(0)).replace("1.0e+2", "100");

/** One line for each input, and one column for each feature. */
function print(title, rows) {
  const distinct = (values) => [...new Set(values)];
  const features = distinct(rows.map((row) => row.feature));
  const cell = ({ value, unit, peer }) => `${figure(value)} ${unit}${peer ? ` (${(peer / value).toFixed(1)}x)` : ""}`;
  const line = (cells) => console.log(`| ${cells.join(" | ")} |`);
  console.log(`\n## ${title}\n`);
  line(["Input", ...features]);
  line(["---", ...features.map(() => "---")]);
  for (const input of distinct(rows.map((row) => row.input))) {
    const found = features.map((feature) => rows.find((row) => row.input === input && row.feature === feature));
    line([input, ...found.map((row) => (row ? cell(row) : ""))]);
  }
}

console.log(`${cpus().length} x ${cpus()[0].model}, Node ${process.version}. In brackets: times faster than the peer.`);
const folder = mkdtempSync(join(tmpdir(), "minrange-bench-"));
try {
  if (["package", "command", "crate"].some(wanted)) {
    python("time_peers.py", folder);
    const inputs = readJson(join(folder, "inputs.json"));
    const [arrays, files] = [inputs.filter((input) => input.channels), inputs.filter((input) => !input.channels)];
    if (wanted("package")) print("Package, arrays", await benchmarkPackage(arrays));
    if (wanted("package")) print("Package, files", await benchmarkPackage(files));
    if (wanted("command")) print("Command line", await benchmarkCommand(files, folder));
    if (wanted("crate")) {
      const rows = benchmarkCrate(inputs);
      const isFile = (row) => files.some(({ name }) => name === row.input);
      print(
        "Crate, arrays",
        rows.filter((row) => !isFile(row)),
      );
      print("Crate, files", rows.filter(isFile));
    }
  }
  if (wanted("page")) {
    const rows = await benchmarkPage({ large: words.includes("--large") });
    // The page has more features than inputs, so its table is the other way round.
    print(
      "Page",
      rows.map((row) => ({ ...row, input: row.feature, feature: row.input })),
    );
  }
} finally {
  rmSync(folder, { recursive: true });
}
