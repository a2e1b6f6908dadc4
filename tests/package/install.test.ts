// Installs the package as a stranger would, and uses it from the command line, from Node and from a new Vite project.
import { spawn } from "node:child_process";
import { cpSync, existsSync } from "node:fs";
import { delimiter, join } from "node:path";
import { pathToFileURL } from "node:url";
import { expect, onTestFinished, test } from "vitest";
import { output, readJson, root } from "../../web/scripts/shell.mjs";
import { launchChromium } from "../support/browsers.mjs";
import { folder } from "../support/folder.mjs";
import * as data from "../support/mixtures.mjs";

const BUILD_TIME = 30 * 60_000;
const { sources, channels } = data.signals();
const { devDependencies } = readJson(join(root, "package.json"));
/** Without what `npm test` has told its own children about this project. */
const env = Object.fromEntries(
  Object.entries(process.env).filter(([name]) => !/^(npm_(package|lifecycle|config_local)|NODE_ENV|VITEST)/.test(name)),
);

const PROJECT = {
  "package.json": JSON.stringify({ name: "stranger", private: true, type: "module" }),
  "tsconfig.json": JSON.stringify({
    compilerOptions: {
      strict: true,
      noEmit: true,
      module: "esnext",
      moduleResolution: "bundler",
      lib: ["es2022", "dom"],
      types: [],
    },
    include: ["main.ts"],
  }),
  "in.csv": data.csv({ left: channels[0], right: channels[1] }),
  "index.html": '<!doctype html><title>Stranger</title><script type="module" src="/main.ts"></script>',
  "main.ts": `
    import { type Model, separate } from "minrange";

    export async function unmix(channels: number[][], worker: boolean): Promise<number[][]> {
      const { sources, model }: { sources: Float32Array[]; model: Model } = await separate(channels, { worker });
      // @ts-expect-error: the types know the levels
      if (model.verdict.level === "splendid") return [];
      return sources.map((source) => [...source]);
    }
    Object.assign(window, { unmix });`,
  "script.js": `
    import { readFileSync } from "node:fs";
    import { separate } from "minrange";

    const { sources } = await separate(JSON.parse(readFileSync(0)), { worker: true });
    console.log(JSON.stringify(sources.map((source) => [...source])));`,
};

async function useInstalled(specifier, installEnv) {
  const here = folder(PROJECT);
  const tools = ["vite", "typescript"].map((name) => `${name}@${devDependencies[name]}`);
  here.run("npm", ["install", "--prefer-offline", specifier, ...tools], { env: installEnv });

  here.run("npx", ["--no", "minrange", "separate", "in.csv", "--out", "out"], { env });
  expect(data.recovery(Object.values(data.readCsv(here.read("out/sources.csv"))), sources)).toBeGreaterThan(0.999);

  const plain = channels.map((channel) => [...channel]);
  const inNode = JSON.parse(here.run(process.execPath, ["script.js"], { input: JSON.stringify(plain) }));
  expect(data.recovery(inNode, sources)).toBeGreaterThan(0.999);

  here.run("npx", ["--no", "tsc"], { env });
  here.run("npx", ["--no", "vite", "build"], { env });
  const browser = await launchChromium();
  onTestFinished(() => browser.close());
  for (const mode of ["preview", "dev"]) {
    const page = await browser.newPage();
    await page.goto(await startVite(here, mode));
    await page.waitForFunction(() => "unmix" in window);
    for (const worker of [false, true]) {
      expect(await page.evaluate((args) => window.unmix(...args), [plain, worker])).toEqual(inNode);
    }
  }
}

function startVite(here, mode) {
  const args = [here.path("node_modules/vite/bin/vite.js"), mode, "--host", "127.0.0.1", "--port", "0"];
  const server = spawn(process.execPath, args, { cwd: here.path(), env: { ...env, NO_COLOR: "1" } });
  onTestFinished(() => void server.kill());
  return new Promise((resolve, reject) => {
    server.stdout.on("data", (text) => {
      const address = /http:\/\/127\.0\.0\.1:\d+/.exec(text);
      if (address) resolve(address[0]);
    });
    server.on("exit", () => reject(new Error(`vite ${mode} stopped`)));
  });
}

test("the tarball works without Rust", { timeout: BUILD_TIME }, async () => {
  const packed = folder();
  packed.run("npm", ["pack", "--ignore-scripts", root], { env });
  const withoutRust = env.PATH.split(delimiter).filter(
    (path) => !existsSync(join(path, "cargo")) || existsSync(join(path, "npm")),
  );
  await useInstalled(packed.path(packed.list()[0]), { ...env, PATH: withoutRust.join(delimiter) });
});

test("a git URL builds itself on install", { timeout: BUILD_TIME }, async () => {
  const repository = folder();
  const files = output("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard").split("\0");
  for (const file of files.filter((name) => name && existsSync(join(root, name))))
    cpSync(join(root, file), repository.path(file));
  const identity = ["-c", "user.name=Test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
  for (const step of [["init"], ["add", "."], ["commit", "-m", "Snapshot"]])
    repository.run("git", [...identity, ...step]);
  // The dependencies are compiled already. The crate, the bindings and the package are built afresh.
  const { target_directory } = JSON.parse(output("cargo", "metadata", "--no-deps", "--format-version", "1"));
  await useInstalled(`git+${pathToFileURL(repository.path())}`, { ...env, CARGO_TARGET_DIR: target_directory });
});
