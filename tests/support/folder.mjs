// A temporary folder in which to run the built command line.
import { spawnSync } from "node:child_process";
import { mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { onTestFinished } from "vitest";
import { readJson, root } from "../../web/scripts/shell.mjs";

export const BIN = join(root, readJson(join(root, "package.json")).bin.minrange);

/** Holds the files given, and lasts until the end of the test. */
export function folder(files = {}) {
  const base = mkdtempSync(join(tmpdir(), "minrange-test-"));
  onTestFinished(() => rmSync(base, { recursive: true, force: true }));
  const here = {
    path: (...names) => join(base, ...names),
    read: (name) => readFileSync(here.path(name)),
    json: (name) => readJson(here.path(name)),
    list: (name = ".") => readdirSync(here.path(name)).sort(),
    write(name, contents) {
      mkdirSync(dirname(here.path(name)), { recursive: true });
      writeFileSync(here.path(name), contents);
    },
    spawn: (command, args, options) =>
      spawnSync(command, args, { cwd: base, encoding: "utf8", maxBuffer: 2 ** 28, ...options }),
    /** Gives what the command printed, and throws if it failed. */
    run(command, args, options) {
      const { status, stdout, stderr, error } = here.spawn(command, args, options);
      if (status !== 0) throw new Error(`${command} ${args.join(" ")}\n${error ?? stdout + stderr}`);
      return stdout;
    },
    /** The words of `line`, then any arguments that may hold spaces. */
    attempt: (line, ...more) => here.spawn(process.execPath, [BIN, ...line.split(" ").filter(Boolean), ...more]),
    minrange: (line, ...more) => here.run(process.execPath, [BIN, ...line.split(" "), ...more]),
  };
  for (const [name, contents] of Object.entries(files)) here.write(name, contents);
  return here;
}
