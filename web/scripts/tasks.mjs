// Every npm script: `node web/scripts/tasks.mjs TASK... [OPTION...]`. Each task does its own set-up.
import { chmodSync, rmSync } from "node:fs";
import { join } from "node:path";
import { setUpBrowsers, setUpLinters, setUpPackages, setUpRust, WASM_TARGET } from "./setup.mjs";
import { fail, output, root, run, tool } from "./shell.mjs";

const PACKAGE = join(root, "web", "pkg");
/**
 * Less inlining and unrolling make the download much smaller. Unlike `opt-level = "s"`, they keep the speed.
 * The costs and thresholds are all on 20 times LLVM's scale, which shrinks its fixed bonus for a function that has one
 * caller. Hot loops then stay in small functions, which an engine optimises soon and cheaply.
 */
const LEAN = [
  "inline-instr-cost=100",
  "inline-call-penalty=500",
  "inline-threshold=600",
  "inlinecold-threshold=600",
  "inline-cold-callsite-threshold=600",
  "inlinehint-threshold=4000",
  "unroll-full-max-count=16",
  "unswitch-threshold=0",
  "unroll-runtime=false",
  "unroll-allow-partial=false",
  "unroll-allow-peeling=false",
];
const words = process.argv.slice(2);
const firstOption = words.findIndex((word) => word.startsWith("-"));
const options = firstOption < 0 ? [] : words.splice(firstOption);
/** `--symbols` keeps the names of functions in the WebAssembly, for a profiler. Other options go to the server. */
const symbols = options.filter((option) => option === "--symbols");

function wasm() {
  setUpRust();
  // Cargo skips link-time optimisation unless the module is the only thing that it builds.
  const module = ["-p", "minrange", "--lib", "--crate-type", "cdylib", "--target", WASM_TARGET];
  run("cargo", "rustc", "--locked", "--release", ...module, "--", ...LEAN.map((flag) => `-Cllvm-args=-${flag}`));
  const metadata = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version", "1") ?? "{}");
  const built = join(metadata.target_directory, WASM_TARGET, "release", "minrange.wasm");
  const bindgen = ["run", "--locked", "--quiet", "--profile", "tool", "-p", "minrange-bindgen", "--"];
  run("cargo", ...bindgen, built, join(PACKAGE, "core"), ...symbols);
}

function library() {
  setUpPackages();
  for (const folder of ["lib", "cli"]) rmSync(join(PACKAGE, folder), { recursive: true, force: true });
  tool("typescript", "-p", "web/tsconfig.package.json");
  chmodSync(join(PACKAGE, "cli", "main.js"), 0o755);
}

function site() {
  setUpPackages();
  tool("vite", "build");
}

function serve() {
  tool("vite", "preview", ...options.filter((option) => option !== "--symbols"));
}

function lint() {
  setUpPackages();
  setUpRust();
  setUpLinters();
  run("cargo", "fmt", "--all", "--check");
  run("cargo", "clippy", "--locked", "--workspace", "--all-targets", "--", "-D", "warnings");
  run("cargo", "clippy", "--locked", "--lib", "--target", WASM_TARGET, "--", "-D", "warnings");
  tool("@biomejs/biome", "ci", "--error-on-warnings");
  tool("typescript", "-p", "tsconfig.json");
  run(process.execPath, "web/scripts/ruff.mjs");
}

function test() {
  run("cargo", "test", "--locked");
  setUpBrowsers();
  tool("vitest", "run");
}

/** @type {Record<string, () => void>} */
const TASKS = { wasm, library, site, serve, lint, test };

for (const name of words) {
  (TASKS[name] ?? fail(`There is no task "${name}". The tasks are: ${Object.keys(TASKS).join(", ")}.`))();
}
