// Fetches whatever is missing on a machine that has only rustup and Node.
import { existsSync } from "node:fs";
import { join } from "node:path";
import { attempt, fail, onPath, output, readJson, root, run, tool } from "./shell.mjs";

export const WASM_TARGET = "wasm32-unknown-unknown";

export const BROWSERS = {
  chromium: { programs: ["chromium", "chromium-browser", "google-chrome"], debian: "chromium" },
  firefox: { programs: ["firefox-esr", "firefox"], debian: "firefox-esr" },
};

export function setUpPackages() {
  const record = join(root, "node_modules", ".package-lock.json");
  const installed = existsSync(record) ? readJson(record).packages : {};
  const current = Object.entries(readJson(join(root, "package-lock.json")).packages).every(
    ([path, wanted]) => path === "" || wanted.optional || installed[path]?.version === wanted.version,
  );
  // Without --ignore-scripts, npm would run `prepare`, which is this very build.
  if (!current) run("npm", "ci", "--include=dev", "--ignore-scripts", "--no-dry-run", "--no-global");
}

export function setUpRust() {
  const libraries = output("rustc", "--print", "target-libdir", "--target", WASM_TARGET);
  if (!libraries) fail("Building Minrange needs Rust. Install it from https://rustup.rs and try again.");
  if (!existsSync(libraries)) run("rustup", "target", "add", WASM_TARGET);
}

export function setUpLinters() {
  if (!output("cargo", "fmt", "--version")) run("rustup", "component", "add", "rustfmt");
  if (!output("cargo", "clippy", "--version")) run("rustup", "component", "add", "clippy");
}

/** Takes each browser from PATH, else from Debian when run as root, else from Playwright. */
export function setUpBrowsers() {
  const missing = () => Object.entries(BROWSERS).filter(([, { programs }]) => !onPath(programs));
  if (missing().length > 0 && process.getuid?.() === 0 && onPath(["apt-get"])) {
    process.env.DEBIAN_FRONTEND = "noninteractive";
    attempt("apt-get", "update", "-qq");
    attempt("apt-get", "install", "-qq", "-y", "--no-install-recommends", ...missing().map(([, { debian }]) => debian));
  }
  if (missing().length > 0) tool("playwright-core", "install", ...missing().map(([name]) => name));
}
