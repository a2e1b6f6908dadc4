// Times the package, the command line and the crate. Each gives rows of {feature, input, value, unit, peer}.
import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { basename, join } from "node:path";
import { applyToFiles, inspectFiles, separate, separateFiles, transform } from "minrange";
import { readJson, root } from "../../web/scripts/shell.mjs";
import { readChannels } from "./arrays.mjs";
import { median } from "./median.mjs";

/** AVOSICA's cost grows with the square of the channels, and past this it would take most of the run. */
const AVOSICA_WORK = 10_000_000;
/** On Linux a child's maxRSS starts from its parent's, so the kernel's own high-water mark is read instead. */
const REPORT_MEMORY = `data:text/javascript,${encodeURIComponent(`
  import { readFileSync } from "node:fs";
  const linux = () => parseInt(readFileSync("/proc/self/status", "utf8").split("VmHWM:")[1]);
  process.on("exit", () => console.log(String(process.platform === "linux" ? linux() : process.resourceUsage().maxRSS)));
`)}`;

/** Collects the median of some runs, after one that warms up. */
function stopwatch() {
  const rows = [];
  async function time(feature, input, job, runs = 3) {
    let result = await job();
    const times = [];
    for (let run = 0; run < runs; run++) {
      const start = performance.now();
      result = await job();
      times.push(performance.now() - start);
    }
    const value = median(times);
    rows.push({ feature, input: input.name, value, unit: "ms", peer: input.peer[feature] });
    return result;
  }
  return { rows, time };
}

export async function benchmarkPackage(inputs) {
  const { rows, time } = stopwatch();
  for (const input of inputs) {
    if (!input.channels) {
      const files = input.files.map((path) => ({ name: basename(path), bytes: new Uint8Array(readFileSync(path)) }));
      await time("read", input, () => inspectFiles(files));
      const { model } = await time("separate", input, () => separateFiles(files));
      await time("apply", input, () => applyToFiles(model, files));
      continue;
    }
    const channels = readChannels(input.files[0], input.channels);
    const { model } = await time("auto", input, () => separate(channels), 5);
    if (!input.name.startsWith("laplace")) {
      await time("range", input, () => separate(channels, { method: "range" }), 5);
      const script = [join(root, "tests/bench/first-calls.mjs"), input.files[0], String(input.channels), "range"];
      const early = Array.from({ length: 5 }, () => Number(execFileSync(process.execPath, script)));
      const value = median(early);
      rows.push({ feature: "range, first calls", input: input.name, value, unit: "ms", peer: input.peer.range });
      if (channels[0].length * input.channels ** 2 <= AVOSICA_WORK) {
        await time("avosica", input, () => separate(channels, { method: "avosica" }), 1);
      }
    }
    await time("apply", input, () => transform(model, channels), 5);
  }
  return rows;
}

export async function benchmarkCommand(inputs, folder) {
  const { rows, time } = stopwatch();
  const entry = join(root, readJson(join(root, "package.json")).bin.minrange);
  const minrange = (...args) =>
    execFileSync(process.execPath, ["--import", REPORT_MEMORY, entry, ...args], { encoding: "utf8", stdio: "pipe" });
  for (const [i, input] of inputs.entries()) {
    const [fitted, applied] = ["fitted", "applied"].map((name) => join(folder, `${name}-${i}`));
    await time("inspect", input, () => minrange("inspect", ...input.files));
    const kilobytes = await time("separate", input, () =>
      minrange("separate", ...input.files, "--out", fitted, "--force"),
    );
    const model = join(fitted, "model.json");
    await time("apply", input, () => minrange("apply", model, ...input.files, "--out", applied, "--force"));
    rows.push({ feature: "peak memory", input: input.name, value: Number(kilobytes) / 1000, unit: "MB" });
  }
  return rows;
}

export function benchmarkCrate(inputs) {
  const describe = ({ name, channels, files }) => `${name}=${channels ? `${channels}@` : ""}${files.join(",")}`;
  const cargo = ["run", "--quiet", "--locked", "--release", "--example", "bench", "--", ...inputs.map(describe)];
  const lines = execFileSync("cargo", cargo, { cwd: root, encoding: "utf8" }).trim().split("\n");
  return lines.map((line) => {
    const [feature, input, value, sir] = line.split("\t");
    const unit = sir ? `ms, ${Number(sir).toFixed(1)} dB` : "ms";
    return {
      feature,
      input,
      value: Number(value),
      unit,
      peer: inputs.find(({ name }) => name === input)?.peer[feature],
    };
  });
}
