import type { Setup, Shape } from "#core";
import { Button, Choice, Segments, Slider } from "../parts/controls.tsx";
import { pickFiles } from "../state/saving.ts";
import { SHAPES, withShapes } from "./setup.ts";

const LENGTHS = [200, 500, 2000, 10_000, 50_000];
const MORE_SHAPES: Shape[] = ["sine", "uniform", "sawtooth", "square"];

interface ControlsProps {
  setup: Setup;
  ownPictures?: File[];
  onChange(setup: Setup): void;
  onPictures(files?: File[]): void;
  onShuffle(): void;
}

export function Controls({ setup, ownPictures, onChange, onPictures, onShuffle }: ControlsProps) {
  const { shapes, mixing } = setup;
  const [pictures, count] = [shapes.length === 0, shapes.length || 2];
  const set = (changes: Partial<Setup>) => onChange({ ...setup, ...changes });
  const setCount = (length: number) =>
    onChange(
      withShapes(
        setup,
        Array.from({ length }, (_, at) => shapes[at] ?? MORE_SHAPES[at]),
      ),
    );
  const percent = (share: number) => `${Math.round(100 * share)}%`;
  return (
    <section class="card controls" aria-label="Set-up">
      <Segments
        label="Kind of sources"
        value={pictures}
        options={[
          [false, "Signals"],
          [true, "Pictures"],
        ]}
        onChange={(next) => setCount(next ? 0 : count)}
      />
      {pictures ? (
        <div class="row">
          <Button icon="open" onClick={() => pickFiles(onPictures)}>
            Use two of your own
          </Button>
          {ownPictures && <Button onClick={() => onPictures()}>Use the built-in pair</Button>}
        </div>
      ) : (
        <div class="fields">
          <Choice
            label="How many"
            value={count}
            options={[2, 3, 4].map((n): [number, string] => [n, `${n} sources`])}
            onChange={setCount}
          />
          <Choice
            label="Samples"
            value={setup.length}
            options={[...new Set([...LENGTHS, setup.length])].map((n): [number, string] => [n, n.toLocaleString("en")])}
            onChange={(length) => set({ length })}
          />
          {shapes.map((shape, at) => (
            <Choice
              key={at}
              label={`Signal ${at + 1}`}
              value={shape}
              options={Object.entries(SHAPES) as [Shape, string][]}
              onChange={(next) => set({ shapes: shapes.with(at, next) })}
            />
          ))}
        </div>
      )}
      <div class="toolbar">
        <h2>Mixing</h2>
        <Button icon="dice" onClick={onShuffle}>
          Random
        </Button>
      </div>
      <div class="weights" style={{ "--columns": count }}>
        {mixing.slice(0, count * count).map((weight, at) => (
          <Slider
            key={at}
            label={`${(at % count) + 1} into ${"ABCD"[Math.floor(at / count)]}`}
            value={weight}
            range={[pictures ? 0 : -1, 1, 0.01]}
            text={count > 3 ? "" : undefined}
            onInput={(next) => set({ mixing: mixing.with(at, next) })}
          />
        ))}
      </div>
      <h2>Trouble</h2>
      <Slider
        label="Noise"
        value={setup.noise}
        range={[0, 0.5, 0.005]}
        text={`${(100 * setup.noise).toFixed(1)}%`}
        onInput={(noise) => set({ noise })}
      />
      <Slider
        label="Correlation"
        value={setup.correlation}
        range={[0, 0.95, 0.01]}
        text={percent(setup.correlation)}
        onInput={(correlation) => set({ correlation })}
      />
      {pictures && (
        <Slider
          label="JPEG quality"
          value={setup.quality}
          range={[5, 100, 1]}
          text={setup.quality < 100 ? String(setup.quality) : "no JPEG"}
          onInput={(quality) => set({ quality })}
        />
      )}
    </section>
  );
}
