import { useEffect, useState } from "preact/hooks";
import { Icon } from "../parts/controls.tsx";
import { onResult } from "../state/route.ts";
import { attempt, result } from "../state/store.ts";
import { addFiles, openFiles } from "../state/work.ts";

/** Takes files that are dropped or pasted anywhere on the page. */
export function DropZones() {
  const [over, setOver] = useState<"open" | "add">();
  const current = () => (onResult.value ? (attempt.value ?? result.value) : undefined);

  useEffect(() => {
    const listening = new AbortController();
    const listen = <Type extends keyof WindowEventMap>(type: Type, use: (event: WindowEventMap[Type]) => void) =>
      addEventListener(type, use, { signal: listening.signal });
    const zoneOf = ({ target }: Event) => (target instanceof Element && target.closest(".zone-add") ? "add" : "open");
    listen("dragover", (event) => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(zoneOf(event));
    });
    listen("dragleave", (event) => event.relatedTarget || setOver(undefined));
    listen("drop", (event) => {
      setOver(undefined);
      const [files, work] = [[...(event.dataTransfer?.files ?? [])], current()];
      if (files.length) event.preventDefault();
      if (work && zoneOf(event) === "add") addFiles(work, files);
      else openFiles(files);
    });
    listen("paste", (event) => paste(event));
    return () => listening.abort();
  }, []);

  if (!over) return null;
  return (
    <div class="zones" aria-hidden="true">
      <div data-over={over === "open" || undefined}>
        <Icon name="open" />
        {current() ? "Start again with these files" : "Drop to separate"}
      </div>
      {current() && (
        <div class="zone-add" data-over={over === "add" || undefined}>
          <Icon name="plus" />
          Add to the inputs
        </div>
      )}
    </div>
  );
}

function paste({ clipboardData, target }: ClipboardEvent): void {
  if (!clipboardData || (target instanceof HTMLInputElement && ["text", "number"].includes(target.type))) return;
  const [text, files] = [clipboardData.getData("text/plain"), [...clipboardData.files]];
  // A spreadsheet offers its cells both as text and as a picture of them.
  if (text.trim().includes("\n") && (files.length === 0 || text.includes("\t"))) {
    openFiles([new File([text], "pasted.csv")]);
  } else if (attempt.value?.request.files.length === 1 && files.length === 1) {
    // The clipboard holds one picture at a time, so a second paste completes the pair.
    addFiles(attempt.value, files);
  } else {
    openFiles(files);
  }
}
