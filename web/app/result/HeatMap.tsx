import { palette, put, Sketch } from "../parts/canvas.tsx";
import { short } from "../parts/controls.tsx";
import { drag, placeIn } from "../parts/drag.ts";
import type { Size } from "../parts/hooks.ts";

export type Cell = [row: number, column: number];

interface HeatMapProps {
  title: string;
  matrix: number[][];
  rows: string[];
  columns: string[];
  cell: Cell;
  /** How much a long drag changes a cell. */
  reach(cell: Cell): number;
  onSelect(cell: Cell): void;
  onDrag(cell: Cell, value: number): void;
}

// In CSS pixels.
const LABEL_WIDTH = 62;
const LEVEL_LABELS = 22;
const UPRIGHT_LABELS = 58;
const TALLEST_CELL = 46;
const TALLEST_GRID = 250;
const LONG_DRAG = 300;
/** Cells narrower than these get no numbers, and one decimal fewer. */
const NUMBER_WIDTH = 26;
const ROOMY_WIDTH = 52;
/** A screen reader is told this many numbers at most. The table has the rest. */
const MOST_SPOKEN = 16;

export function largest(values: number[]): number {
  return values.reduce((most, value) => Math.max(most, Math.abs(value)), 0);
}

export function HeatMap(props: HeatMapProps) {
  const { title, matrix, rows, columns, cell, reach, onSelect, onDrag } = props;
  const top = columns.length > 4 ? UPRIGHT_LABELS : LEVEL_LABELS;
  const height = top + Math.min(TALLEST_GRID, TALLEST_CELL * rows.length);
  const spoken = (weights: number[], row: number) => `${rows[row]}: ${weights.map((value) => short(value)).join(", ")}`;
  const small = rows.length * columns.length <= MOST_SPOKEN;
  const label = small ? matrix.map(spoken).join("; ") : `${rows.length} rows of ${columns.length}`;

  function grab(start: PointerEvent) {
    const map = start.currentTarget as HTMLElement;
    const [across, down] = placeIn(map, start);
    const column = Math.floor(
      (columns.length * (across * map.clientWidth - LABEL_WIDTH)) / (map.clientWidth - LABEL_WIDTH),
    );
    const row = Math.floor((rows.length * (down * height - top)) / (height - top));
    const value = matrix[row]?.[column];
    if (value === undefined) return;
    onSelect([row, column]);
    let moved = false;
    drag(start, ({ clientX }) => {
      // A click is never quite still.
      moved ||= Math.abs(clientX - start.clientX) > 3;
      if (moved) onDrag([row, column], value + (reach([row, column]) * (clientX - start.clientX)) / LONG_DRAG);
    });
  }

  return (
    <div class="heat" style={{ height: `${height}px` }} onPointerDown={grab}>
      <Sketch
        label={`${title}. ${label}`}
        paint={(context, size) => paint(context, size, top, props)}
        inputs={[matrix, ...cell]}
      />
    </div>
  );
}

function paint(
  context: CanvasRenderingContext2D,
  size: Size,
  top: number,
  { matrix, rows, columns, cell }: HeatMapProps,
) {
  const { ink, muted, series, font, well } = palette.value;
  const [width, height] = [(size.width - LABEL_WIDTH) / columns.length, (size.height - top) / rows.length];
  const gap = width > 12 ? 2 : 0;
  const box = (row: number, column: number) =>
    [LABEL_WIDTH + column * width, top + row * height, width - gap, height - gap] as const;
  const most = largest(matrix.map(largest));
  const cells = (draw: (value: number, row: number, column: number) => void) => {
    for (let row = 0; row < rows.length; row++) {
      for (let column = 0; column < columns.length; column++) draw(matrix[row][column], row, column);
    }
  };

  // One pixel for each cell, enlarged, is far quicker than thousands of rectangles.
  const shades = new ImageData(columns.length, rows.length);
  const [positive, negative] = series.map((hex) => [1, 3, 5].map((at) => Number.parseInt(hex.slice(at, at + 2), 16)));
  // Under numbers the colour stops short of full strength, so that they stay legible in the ordinary ink.
  const strength = (255 * (width < NUMBER_WIDTH ? 1 : 0.55)) / most;
  cells((value, row, column) => {
    const at = 4 * (row * columns.length + column);
    shades.data.set(value > 0 ? positive : negative, at);
    shades.data[at + 3] = strength * Math.abs(value);
  });
  const tiny = document.createElement("canvas");
  put(tiny, shades);
  const grid = [LABEL_WIDTH, top, size.width - LABEL_WIDTH, size.height - top] as const;
  Object.assign(context, { fillStyle: well, imageSmoothingEnabled: false });
  context.fillRect(...grid);
  context.drawImage(tiny, ...grid);
  if (gap) {
    for (const row of rows.keys()) context.clearRect(0, top + (row + 1) * height - gap, size.width, gap);
    for (const column of columns.keys())
      context.clearRect(LABEL_WIDTH + (column + 1) * width - gap, 0, gap, size.height);
  }
  Object.assign(context, { strokeStyle: ink, lineWidth: 1.5, textBaseline: "middle" });
  const [left, above, wide, tall] = box(...cell);
  context.strokeRect(left + 0.75, above + 0.75, wide - 1.5, tall - 1.5);

  if (width >= NUMBER_WIDTH) {
    Object.assign(context, {
      fillStyle: ink,
      textAlign: "center",
      font: `${Math.min(14, Math.max(11, width / 4.4))}px ${font}`,
    });
    const decimals = width > ROOMY_WIDTH ? 3 : 2;
    const text = (value: number) =>
      most < 0.1 || most >= 100
        ? short(value, 2)
        : value
            .toFixed(decimals)
            .replace(/^-(?=[0.]+$)/, "")
            .replace("-", "−");
    cells((value, row, column) => {
      const [x, y, across, down] = box(row, column);
      context.fillText(text(value), x + across / 2, y + down / 2, across - 2);
    });
  }

  Object.assign(context, { fillStyle: muted, textAlign: "right", font: `11.5px ${font}` });
  for (let row = 0; row < rows.length; row += Math.ceil(13 / height)) {
    context.fillText(clipped(context, rows[row], LABEL_WIDTH - 6), LABEL_WIDTH - 6, top + (row + 0.5) * height);
  }
  const upright = top === UPRIGHT_LABELS;
  context.textAlign = upright ? "left" : "center";
  for (let column = 0; column < columns.length; column += Math.ceil(13 / width)) {
    context.save();
    context.translate(LABEL_WIDTH + (column + 0.5) * width, upright ? top - 4 : top / 2);
    if (upright) context.rotate(-Math.PI / 2);
    context.fillText(clipped(context, columns[column], (upright ? top : width) - 4), 0, 0);
    context.restore();
  }
}

/** Shortens a name in the middle, since names often differ only at their ends. */
function clipped(context: CanvasRenderingContext2D, name: string, room: number): string {
  let text = name;
  for (let kept = Math.min(name.length, 30) - 1; kept > 1 && context.measureText(text).width > room; kept--) {
    text = `${name.slice(0, Math.floor(kept / 2))}…${name.slice(-Math.ceil(kept / 2))}`;
  }
  return text;
}
