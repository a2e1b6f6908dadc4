#!/usr/bin/env node
import { readFileSync } from "node:fs";
import { initSync } from "#core";
import { checkCall, parseCall, WrongCall } from "./arguments.ts";
import { COMMANDS } from "./commands.ts";
import { HELP } from "./help.ts";
import { tell } from "./terminal.ts";

const REFUSED = 1;
const WRONG_CALL = 2;

function packaged(path: string): Buffer<ArrayBuffer> {
  return readFileSync(new URL(path, import.meta.url));
}

async function main(): Promise<void> {
  const call = parseCall(process.argv.slice(2));
  if (call === "help") return console.log(HELP);
  if (call === "version") return console.log(JSON.parse(packaged("../../../package.json").toString()).version);
  initSync({ module: packaged("../core/minrange_bg.wasm") });
  checkCall(call);
  await COMMANDS[call.command](call);
}

function cause(thrown: unknown): string {
  if (thrown instanceof WebAssembly.RuntimeError) return "The work stopped, most likely because memory ran out.";
  if (!(thrown instanceof Error)) return String(thrown);
  const oneShot = "kind" in thrown && thrown.kind === "one-shot";
  return oneShot ? thrown.message.replace(/\.$/, " with --colour-planes.") : thrown.message;
}

try {
  await main();
} catch (thrown) {
  tell(`minrange: ${cause(thrown)}`);
  if (thrown instanceof WrongCall) tell("See minrange --help.");
  process.exitCode = thrown instanceof WrongCall ? WRONG_CALL : REFUSED;
}
