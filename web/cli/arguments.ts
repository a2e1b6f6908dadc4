// From the words of a call to the core's options. The core judges their values.
import { parseArgs } from "node:util";
import { checkOptions, type ExportOptions, type Options, type ReadOptions, type Region } from "#core";

export class WrongCall extends Error {}

export interface Call {
  command: keyof typeof ACCEPTED;
  files: string[];
  out: string;
  force: boolean;
  zip: boolean;
  remove: string[];
  read: ReadOptions;
  fit: Options;
  export: ExportOptions;
}

const text = { type: "string" } as const;
const flag = { type: "boolean" } as const;

const READING = {
  columns: text,
  "colour-planes": flag,
  separator: text,
  decimal: text,
  header: text,
  "channels-in": text,
};
const WRITING = { out: { ...text, short: "o" }, force: flag, format: text, matrices: flag, zip: flag, remove: text };
const PREPARING = { tone: text, align: text };
const FITTING = {
  method: text,
  sources: text,
  m: text,
  coverage: text,
  confidence: text,
  beta: text,
  tau: text,
  estimator: text,
  region: text,
  highpass: text,
  block: text,
  tinted: text,
};
const ACCEPTED = {
  separate: { ...READING, ...WRITING, ...PREPARING, ...FITTING },
  apply: { ...READING, ...WRITING, ...PREPARING },
  inspect: READING,
};
const OPTIONS = { ...ACCEPTED.separate, help: { ...flag, short: "h" }, version: flag };

type Values = ReturnType<typeof parseArgs<{ options: typeof OPTIONS }>>["values"];
type TextOption = { [Name in keyof Values]-?: Values[Name] extends string | undefined ? Name : never }[keyof Values];

export function parseCall(args: string[]): Call | "help" | "version" {
  const { values, positionals } = split(args);
  const [command, ...files] = positionals;
  if (values.help || command === "help") return "help";
  if (values.version) return "version";
  if (command !== "separate" && command !== "apply" && command !== "inspect") {
    throw new WrongCall(
      `${command ? `There is no command "${command}": use` : "Start with"} separate, apply or inspect.`,
    );
  }
  const stray = Object.keys(values).find((name) => !(name in ACCEPTED[command]));
  if (stray) throw new WrongCall(`${command} does not take --${stray}.`);
  if (command === "apply" && files.length < 2) throw new WrongCall("apply needs a model and at least one file.");
  if (files.length === 0) throw new WrongCall(`${command} needs at least one file.`);
  if (command !== "inspect" && !values.out) throw new WrongCall(`${command} needs --out DIR.`);

  const { out = "", force = false, zip = false, matrices } = values;
  const wanted = { format: values.format, matrices, rebuilt: values.remove !== undefined } as ExportOptions;
  const remove = list(values.remove) ?? [];
  return {
    command,
    files,
    out,
    force,
    zip,
    remove,
    read: readOptions(values),
    fit: fitOptions(values),
    export: wanted,
  };
}

/** Options that would suit no input make a wrong call, found before any file is read. */
export function checkCall({ read, fit, export: wanted }: Call): void {
  try {
    checkOptions({ read, fit, export: wanted });
  } catch (thrown) {
    throw new WrongCall((thrown as Error).message);
  }
}

function split(args: string[]): { values: Values; positionals: string[] } {
  try {
    return parseArgs({ args, options: OPTIONS, allowPositionals: true });
  } catch (thrown) {
    // Node follows its first sentence with advice that does not apply here.
    throw new WrongCall(`${(thrown as Error).message.split(/\.\s/)[0]}.`);
  }
}

function readOptions(values: Values): ReadOptions {
  const columns = list(values.columns);
  if (columns?.length === 0) throw new WrongCall("--columns needs a list of names or numbers.");
  return {
    columns,
    colourPlanes: values["colour-planes"],
    separator: values.separator as ReadOptions["separator"],
    decimal: values.decimal as ReadOptions["decimal"],
    header: either(values, "header", "yes", "no"),
    channelsInRows: either(values, "channels-in", "rows", "columns"),
  };
}

function fitOptions(values: Values): Options {
  return {
    method: values.method as Options["method"],
    estimator: values.estimator as Options["estimator"],
    tone: values.tone as Options["tone"],
    align: values.align as Options["align"],
    sources: whole(values, "sources"),
    m: whole(values, "m"),
    tau: whole(values, "tau"),
    block: whole(values, "block"),
    highpass: values.highpass === "off" ? 0 : whole(values, "highpass"),
    coverage: decimal(values.coverage, "coverage"),
    confidence: decimal(values.confidence, "confidence"),
    beta: decimal(values.beta, "beta"),
    tinted: either(values, "tinted", "yes", "no"),
    region: region(values.region),
  };
}

/** Splits at commas, except in double quotes. */
function list(value: string | undefined): string[] | undefined {
  if (value === undefined) return undefined;
  const items = value.match(/(?:"[^"]*"|[^,])+/g) ?? [];
  return items.map((item) => item.trim().replace(/^"(.*)"$/, "$1")).filter(Boolean);
}

function either(values: Values, name: TextOption, yes: string, no: string): boolean | undefined {
  const value = values[name];
  if (value === undefined) return undefined;
  if (value !== yes && value !== no) throw new WrongCall(`--${name} takes ${yes} or ${no}, not "${value}".`);
  return value === yes;
}

function whole(values: Values, name: TextOption): number | undefined {
  const value = values[name];
  if (value === undefined) return undefined;
  if (!/^\d{1,9}$/.test(value)) throw new WrongCall(`--${name} takes a whole number, not "${value}".`);
  return Number(value);
}

function decimal(value: string | undefined, name: string): number | undefined {
  if (value === undefined) return undefined;
  const number = value.trim() ? Number(value) : Number.NaN;
  if (!Number.isFinite(number)) throw new WrongCall(`--${name} takes a number, not "${value}".`);
  return number;
}

function region(value: string | undefined): Region | undefined {
  const edges = list(value)?.map((edge) => Number(decimal(edge, "region")));
  if (!edges) return undefined;
  if (edges.length === 2) return { left: edges[0], top: 0, right: edges[1], bottom: 1 };
  if (edges.length === 4) return { left: edges[0], top: edges[1], right: edges[2], bottom: edges[3] };
  throw new WrongCall("--region takes FROM,TO or LEFT,TOP,RIGHT,BOTTOM, as fractions from 0 to 1.");
}
