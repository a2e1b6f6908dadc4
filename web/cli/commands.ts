import { Batch, Job, Recipe, type Summary } from "#core";
import type { Call } from "./arguments.ts";
import { Destination } from "./destination.ts";
import { withInput } from "./input.ts";
import { tell, watcher } from "./terminal.ts";

export const COMMANDS: Record<Call["command"], (call: Call) => Promise<void>> = { separate, apply, inspect };

async function separate(call: Call): Promise<void> {
  const destination = new Destination(call);
  destination.checkFree(call.zip ? Destination.ZIP : "model.json");
  const job = open(call);
  job.fit(call.fit, watcher);
  job.setRemoved(job.findSources(call.remove));
  const names = await destination.allOrNothing(() => destination.add(job, job.exports(call.export)));

  const { notes, model } = job.summary() as Summary;
  for (const note of [...notes, ...model.preparation]) tell(note);
  for (const { name, role } of model.sources) {
    if (role !== "source") tell(`${name} ${role === "noise" ? "looks like noise" : "is only a residual"}.`);
  }
  if (model.estimator) tell(`Estimator: ${model.estimator}${model.m ? `, m = ${model.m}` : ""}.`);
  tell(`Verdict: ${model.verdict.level}. ${model.verdict.reasons.join(" ")}`.trim());
  tellWritten(names, call.out);
}

async function apply(call: Call): Promise<void> {
  const [model, ...files] = call.files;
  const destination = new Destination(call);
  const recipe = withInput(model, (name, contents) => new Recipe(name, contents));
  const batch = new Batch(recipe, files.length, { read: call.read, fit: call.fit, export: call.export });
  const remarks = new Set<string>();
  const names = await destination.allOrNothing(async () => {
    for (const path of files) {
      const job = withInput(path, (name, contents) => batch.add(name, contents, watcher));
      if (!job) continue;
      job.setRemoved(job.findSources(call.remove));
      await destination.add(job, batch.exports(job));
      const { notes, model } = job.summary() as Summary;
      const verdict = `Verdict on the model: ${model.verdict.level}. ${model.verdict.reasons.join(" ")}`.trim();
      for (const remark of [...notes.map((note) => `${job.files()[0]}: ${note}`), verdict]) remarks.add(remark);
      job.free();
    }
  });
  for (const remark of remarks) tell(remark);
  tellWritten(names, call.out);
}

async function inspect(call: Call): Promise<void> {
  const { preview, ...inspection } = open(call).inspect();
  tell(inspection.problem);
  console.log(JSON.stringify(inspection, null, 2));
}

function open({ files, read }: Call): Job {
  const job = new Job();
  job.setReadOptions(read);
  for (const path of files) withInput(path, (name, contents) => job.add(name, contents, watcher));
  return job;
}

function tellWritten(names: string[], folder: string): void {
  tell(`Wrote ${names.length > 6 ? `${names.length} files` : names.join(", ")} to ${folder}`);
}
