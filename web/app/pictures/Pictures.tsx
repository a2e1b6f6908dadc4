import "./pictures.css";
import { useRef, useState } from "preact/hooks";
import { Button, Slider, Tool } from "../parts/controls.tsx";
import { useLaterFrame } from "../parts/hooks.ts";
import { Columns } from "../result/Columns.tsx";
import { FileList } from "../result/FileList.tsx";
import { inputLabel, inputsTitle, sourceLabel } from "../result/labels.ts";
import { SourceBar } from "../result/SourceBar.tsx";
import { Toolbar } from "../result/Toolbar.tsx";
import { embedded } from "../state/route.ts";
import { zoomBy } from "../state/sight.ts";
import { frame, type Result, sight, type Work } from "../state/store.ts";
import { Compare } from "./Compare.tsx";
import { Levels } from "./Levels.tsx";
import { shapeOf } from "./Picture.tsx";

export function Pictures({ result, work }: { result: Result; work: Work }) {
  const { model, removed, frames } = result;
  const grid = useRef<HTMLDivElement>(null);
  const [enlarged, setEnlarged] = useState<number>();
  const ready = useLaterFrame();
  const actualPixels = () => {
    const across = (grid.current?.querySelector(".pane")?.clientWidth ?? 1) * devicePixelRatio;
    zoomBy((model.alignment?.width ?? 1) / across / sight.value.zoom);
  };
  const style = (count: number) => ({
    ...shapeOf(result),
    "--columns": count % 3 === 0 || count > 4 ? 3 : Math.min(count, 2),
  });
  return (
    <>
      <Toolbar work={work} part="region">
        <Button title="One pixel of the picture for each of the screen" onClick={actualPixels}>
          1:1
        </Button>
      </Toolbar>
      {frames > 1 && (
        <Slider
          label="Frame"
          value={frame.value + 1}
          range={[1, frames, 1]}
          text={`${frame.value + 1} of ${frames}`}
          onInput={(number) => {
            frame.value = number - 1;
          }}
        />
      )}
      <div ref={grid} class="grid" style={style(model.sources.length)}>
        {model.sources.map((_, source) => (
          <Source
            key={source}
            {...{ result, source }}
            large={enlarged === source}
            toggle={() => setEnlarged(enlarged === source ? undefined : source)}
          />
        ))}
      </div>
      <div class="toolbar">
        <h2>{inputsTitle(result)}</h2>
        {!embedded && <FileList work={work} />}
      </div>
      <div class="grid inputs" data-rebuilt={removed.length > 0 || undefined} style={style(model.channels.length)}>
        {model.channels.map((name, input) => (
          <div key={input} class="tile">
            <Compare
              {...{ result, input }}
              after={removed.length ? { kind: "rebuilt", input, removed } : undefined}
              label={inputLabel(result, input)}
            />
            <p class="caption">{name}</p>
          </div>
        ))}
      </div>
      {!embedded && ready && <Columns work={work} />}
    </>
  );
}

function Source({ result, source, large, toggle }: { result: Result; source: number; large: boolean; toggle(): void }) {
  const [levels, setLevels] = useState(false);
  return (
    <div class="tile" data-large={large || undefined}>
      <Compare
        result={result}
        input={result.strongest[source]}
        after={{ kind: "source", source }}
        label={sourceLabel(result, source)}
        reveal={Boolean(result.sample)}
      />
      <SourceBar result={result} source={source}>
        <Tool icon="grow" label={`Enlarge source ${source + 1}`} pressed={large} onClick={toggle} />
        <Tool
          icon="levels"
          label={`Adjust the levels of source ${source + 1}`}
          pressed={levels}
          onClick={() => setLevels(!levels)}
        />
      </SourceBar>
      {levels && <Levels result={result} source={source} />}
    </div>
  );
}
