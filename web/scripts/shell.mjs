// Runs the tools that the build needs. Nothing here may import a package: it runs before any is installed.
import { spawnSync } from "node:child_process";
import { existsSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { fileURLToPath } from "node:url";

export const root = fileURLToPath(new URL("../..", import.meta.url));

/**
 * @param {string} command
 * @param {string[]} args
 * @param {import("node:child_process").StdioOptions} stdio
 */
function spawn(command, args, stdio) {
  // On Windows npm is a batch file, which only a shell can start.
  const shell = process.platform === "win32" && command === "npm";
  return spawnSync(command, args, { cwd: root, stdio, shell, encoding: "utf8" });
}

/**
 * Runs a command in view of the user, and says whether it succeeded.
 * @param {string} command
 * @param {string[]} args
 */
export function attempt(command, ...args) {
  return spawn(command, args, "inherit").status === 0;
}

/**
 * Runs a command in view of the user, and ends the script if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function run(command, ...args) {
  if (!attempt(command, ...args)) fail(`This failed: ${[command, ...args].join(" ")}`);
}

/**
 * What a command prints, or undefined if it fails.
 * @param {string} command
 * @param {string[]} args
 */
export function output(command, ...args) {
  const result = spawn(command, args, "pipe");
  return result.status === 0 ? result.stdout.trim() : undefined;
}

/**
 * Runs the command line of an installed package.
 * @param {string} name
 * @param {string[]} args
 */
export function tool(name, ...args) {
  const folder = join(root, "node_modules", name);
  const { bin } = readJson(join(folder, "package.json"));
  run(process.execPath, join(folder, Object.values(bin)[0]), ...args);
}

/** @param {string} path */
export function readJson(path) {
  return JSON.parse(readFileSync(path, "utf8"));
}

/**
 * The full path of the first of these programs that is on PATH.
 * @param {string[]} names
 */
export function onPath(names) {
  const folders = (process.env.PATH ?? "").split(delimiter);
  const suffix = process.platform === "win32" ? ".exe" : "";
  return names.flatMap((name) => folders.map((folder) => join(folder, name + suffix))).find(existsSync);
}

/**
 * @param {string} message
 * @returns {never}
 */
export function fail(message) {
  console.error(message);
  process.exit(1);
}
