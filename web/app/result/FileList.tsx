import { Button, Tool } from "../parts/controls.tsx";
import { pickFiles } from "../state/saving.ts";
import type { Work } from "../state/store.ts";
import { addFiles, setFiles } from "../state/work.ts";

export function FileList({ work, add = "Add files" }: { work: Work; add?: string }) {
  const { files } = work.request;
  const swap = (first: number) => setFiles(work, files.toSpliced(first, 2, files[first + 1], files[first]));
  return (
    <>
      <ul class="files" aria-label="Files">
        {files.map(({ id, file: { name } }, index) => (
          <li key={id}>
            <span title={name}>{name}</span>
            {index > 0 && <Tool icon="left" label={`Move ${name} earlier`} onClick={() => swap(index - 1)} />}
            {index < files.length - 1 && <Tool icon="right" label={`Move ${name} later`} onClick={() => swap(index)} />}
            {files.length > 1 && (
              <Tool
                icon="close"
                label={`Leave out ${name}`}
                onClick={() => setFiles(work, files.toSpliced(index, 1))}
              />
            )}
          </li>
        ))}
      </ul>
      <Button icon="plus" onClick={() => pickFiles((picked) => addFiles(work, picked))}>
        {add}
      </Button>
    </>
  );
}
