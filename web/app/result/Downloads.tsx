import type { Format } from "#core";
import { Button, Choice } from "../parts/controls.tsx";
import { useAnswer } from "../parts/hooks.ts";
import { pickFiles, saveBatch, saveOne } from "../state/saving.ts";
import { format, type Result } from "../state/store.ts";

const FORMATS: Record<Format, string> = {
  png: "PNG, 8 bit",
  png16: "PNG, 16 bit",
  tiff: "Float TIFF, true units",
  csv: "CSV",
  npy: "NumPy .npy",
  wav: "WAV",
};

/** A longer list shows its last entries only. The sources, which come first, have buttons of their own. */
const MOST_LISTED = 24;

export function Downloads({ result }: { result: Result }) {
  const { thread, formats, model, removed, request, original } = result;
  const names = model.sources.map(({ name }) => name).join("\n");
  const files = useAnswer(thread, ({ desk }) => desk.exports(format.value), [
    format.value,
    original,
    names,
    removed.length,
  ]);
  const group = request.files.length;
  return (
    <section class="card downloads">
      <h2>Downloads</h2>
      <Choice
        label="Format of the sources"
        value={format.value ?? formats[0]}
        options={formats.map((option): [Format, string] => [option, FORMATS[option]])}
        onChange={(option) => {
          format.value = option;
        }}
      />
      <ul>
        {files?.slice(-MOST_LISTED).map(({ name, content }) => (
          <li key={name}>
            <Button icon="save" aria-label={`Download ${name}`} onClick={() => saveOne({ ...content })}>
              <span>{name}</span>
            </Button>
          </li>
        ))}
      </ul>
      <Button onClick={() => pickFiles(saveBatch)}>Apply to a batch of files</Button>
      <p class="hint">
        Uses this matrix on other files{group > 1 && `, ${group} at a time in the order of their names`}, and gives one
        ZIP.
      </p>
    </section>
  );
}
