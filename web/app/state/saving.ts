import { settled } from "./edits.ts";
import { revive } from "./recovery.ts";
import { attempt, format, type Result } from "./store.ts";
import { perform, type Task, tell } from "./tasks.ts";
import { type Calls, Thread } from "./thread.ts";
import { dismiss } from "./work.ts";

/** Milliseconds for which a download's address stays good: long enough for a "Save as" dialogue. */
const LINK_LIFE = 60_000;

export function download(file: File): void {
  const link = Object.assign(document.createElement("a"), { href: URL.createObjectURL(file), download: file.name });
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), LINK_LIFE);
}

/** Opens the system's file dialogue. */
export function pickFiles(use: (files: File[]) => void, multiple = true): void {
  const input = Object.assign(document.createElement("input"), { type: "file", multiple, hidden: true });
  // Safari forgets an input that is not in the document while its dialogue is open.
  document.body.append(input);
  input.oncancel = () => input.remove();
  input.onchange = () => {
    input.remove();
    if (input.files?.length) use([...input.files]);
  };
  input.click();
}

/** `wanted` holds some of the fields of an export's content. */
export function saveOne(wanted: Record<string, unknown>): void {
  saveFromDesk(({ desk }) => desk.save(format.value, wanted));
}

export function saveAll(): void {
  saveFromDesk(({ desk }) => desk.saveAll(format.value));
}

/** Applies the model, as it is on screen, to other files. They are grouped in the order of their names. */
export function saveBatch(files: File[]): void {
  const ordered = files.toSorted((a, b) => a.name.localeCompare(b.name, "en", { numeric: true }));
  save(async ({ thread, request, removed }, { signal, onProgress }) => {
    const model = await thread.call(({ desk }) => desk.save(undefined, { kind: "model" }));
    const { columns: _chosenByTheModel, ...read } = request.read;
    const options = { read, fit: { align: request.options.align }, export: { format: format.value }, removed };
    return model && Thread.once((calls) => calls.applyToBatch(model, ordered, options), signal, onProgress);
  });
}

export async function copy(text: string, what: string): Promise<void> {
  try {
    await navigator.clipboard.writeText(text);
    tell(`${what} is on the clipboard.`);
  } catch {
    tell("The browser did not allow copying to the clipboard.", "problem");
  }
}

/** The worker that writes is the one that holds the result, so Cancel moves the result to a new one. */
function saveFromDesk(write: (calls: Calls) => Promise<File | undefined>): void {
  save(({ thread }, { onProgress }) => Object.assign(thread, { onProgress }).call(write), revive);
}

function save(write: (current: Result, task: Task) => Promise<File | undefined>, onCancel?: () => void): void {
  const work = async (task: Task) => {
    const current = await settled();
    const file = current && (await write(current, task));
    if (file && !task.signal.aborted) download(file);
  };
  // What is saved is what is on screen, so the controls go back to that too.
  if (attempt.value) dismiss();
  perform("writing", work, onCancel);
}
