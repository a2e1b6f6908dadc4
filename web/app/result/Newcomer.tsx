import { Still } from "../parts/canvas.tsx";
import { Button } from "../parts/controls.tsx";
import { Message } from "../shell/Status.tsx";
import { busy, notice, previews, type Work } from "../state/store.ts";
import { revise } from "../state/work.ts";
import { Columns } from "./Columns.tsx";
import { FileList } from "./FileList.tsx";

/** New files that have no result yet: either they are being separated, or they need the user's help. */
export function Newcomer({ work, alone }: { work: Work; alone: boolean }) {
  const [Heading, refused] = [alone ? "h1" : "h2", !busy.value] as const;
  const { files, read, recipe } = work.request;
  const kind = notice.value?.kind;
  return (
    <section class="newcomer" data-refused={refused || undefined}>
      <Heading>{refused ? "Not separated yet" : "Working on it"}</Heading>
      <Message />
      {previews.value.length > 0 && (
        <div class="previews">
          {previews.value.map((image, index) => (
            <Still key={index} image={image} label={`Preview of input ${index + 1}`} />
          ))}
        </div>
      )}
      {refused && (
        <>
          <div class="row">
            <FileList work={work} add={kind === "one-shot" ? "Add the second shot" : "Add files"} />
            {kind === "one-shot" && (
              <Button onClick={() => revise(work, { read: { ...read, colourPlanes: true } })}>
                Separate its colour planes
              </Button>
            )}
            {recipe && files.length > 0 && (
              <Button onClick={() => revise(work, { recipe: undefined })}>Fit without the model</Button>
            )}
          </div>
          {files.length > 0 && kind !== "one-shot" && !work.thread.ended && <Columns work={work} />}
          {!alone && <p class="hint">Your earlier result is still below.</p>}
        </>
      )}
    </section>
  );
}
