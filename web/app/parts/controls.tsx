import type { ButtonHTMLAttributes, ComponentChildren, InputHTMLAttributes } from "preact";
import { useId, useState } from "preact/hooks";
import { address, go, type Place } from "../state/route.ts";

const ICONS = {
  open: "M12 16V4m-5 5 5-5 5 5M4 16v4h16v-4",
  save: "M12 4v12m-5-5 5 5 5-5M4 16v4h16v-4",
  plus: "M12 5v14M5 12h14",
  minus: "M5 12h14",
  close: "m6 6 12 12M18 6 6 18",
  check: "m5 13 5 5 9-11",
  warn: "M12 6v8m0 4v.01",
  lock: "M6 11h12v9H6zm3 0V8a3 3 0 0 1 6 0v3",
  invert: "M12 3a9 9 0 1 0 0 18 9 9 0 0 0 0-18v18m0-13h8m-8 4h9m-9 4h8",
  flip: "M8 20V4M4 8l4-4 4 4m4-4v16m-4-4 4 4 4-4",
  levels: "M4 7h9m4 0h3M4 17h3m4 0h9M15 4v6M9 14v6",
  erase: "M9 20h11M4 15l10-10 6 6-9 9H9zm5-5 6 6",
  grow: "M14 4h6v6M10 20H4v-6M20 4l-6 6M4 20l6-6",
  region: "M4 9V4h5m6 0h5v5m0 6v5h-5m-6 0H4v-5",
  spectrum: "M5 20v-6m5 6V5m5 15v-9m5 9v-4",
  play: "M8 5v14l11-7z",
  stop: "M7 7h10v10H7z",
  left: "m14 6-6 6 6 6",
  right: "m10 6 6 6-6 6",
  reset: "M4 5v5h5m-4.5 0a8 8 0 1 1 .5 5",
  link: "m9 15 6-6m-4-3 1-1a5 5 0 0 1 7 7l-1 1m-5 5-1 1a5 5 0 0 1-7-7l1-1",
  dice: "M4 4h16v16H4zm5 5v.01M15 15v.01M15 9v.01M9 15v.01",
};

export type IconName = keyof typeof ICONS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 24 24" aria-hidden="true">
      <path d={ICONS[name]} />
    </svg>
  );
}

type ButtonProps = ButtonHTMLAttributes<HTMLButtonElement> & { icon?: IconName };

export function Button({ icon, children, ...rest }: ButtonProps) {
  return (
    <button type="button" {...rest}>
      {icon && <Icon name={icon} />}
      {children}
    </button>
  );
}

/** A button that shows only its icon. */
export function Tool({ label, pressed, ...rest }: ButtonProps & { label: string; pressed?: boolean }) {
  return <Button class="tool" aria-label={label} title={label} aria-pressed={pressed} {...rest} />;
}

interface LinkProps {
  to: Place;
  class?: string;
  current?: boolean;
  children: ComponentChildren;
}

export function Link({ to, current, ...rest }: LinkProps) {
  const follow = (event: MouseEvent) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey) return;
    event.preventDefault();
    go(to);
  };
  return <a href={address(to)} onClick={follow} aria-current={current ? "page" : undefined} {...rest} />;
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  options: [value: T, text: string][];
  onChange(value: T): void;
}

export function Choice<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  const id = useId();
  const selected = options.findIndex(([option]) => option === value);
  return (
    <div class="field">
      <label for={id}>{label}</label>
      <select id={id} onChange={(event) => onChange(options[event.currentTarget.selectedIndex][0])}>
        {options.map(([option, text], index) => (
          <option key={String(option)} value={String(option ?? "")} selected={index === selected}>
            {text}
          </option>
        ))}
      </select>
    </div>
  );
}

export function Segments<T>({ label, value, options, onChange }: ChoiceProps<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {options.map(([option, text]) => (
        <Button key={text} aria-pressed={option === value} onClick={() => onChange(option)}>
          {text}
        </Button>
      ))}
    </fieldset>
  );
}

type EntryProps = InputHTMLAttributes<HTMLInputElement> & { text: string; onCommit(text: string): void };

/** A text box that keeps what is being typed, however often the page around it is drawn. */
export function Entry({ text, onCommit, ...rest }: EntryProps) {
  const [draft, setDraft] = useState<string>();
  return (
    <input
      {...rest}
      value={draft ?? text}
      onInput={(event) => setDraft(event.currentTarget.value)}
      onChange={(event) => {
        onCommit(event.currentTarget.value);
        setDraft(undefined);
      }}
    />
  );
}

interface SliderProps {
  label: string;
  value: number;
  range: [min: number, max: number, step: number];
  text?: string;
  onInput(value: number): void;
}

export function Slider({ label, value, range: [min, max, step], text = short(value), onInput }: SliderProps) {
  const id = useId();
  const input = useHeldValue(value);
  return (
    <div class="slider">
      <label for={id}>{label}</label>
      <span aria-hidden="true">{text}</span>
      <input
        type="range"
        {...{ id, min, max, step }}
        {...input}
        aria-valuetext={text}
        onInput={(event) => onInput(event.currentTarget.valueAsNumber)}
      />
    </div>
  );
}

/** While a slider is held it keeps the hand's value, as the one that comes back from the worker lags behind. */
function useHeldValue(value: number) {
  const [held, setHeld] = useState(false);
  const release = () => setHeld(false);
  return {
    value: held ? undefined : value,
    onPointerDown: () => setHeld(true),
    onPointerUp: release,
    onPointerCancel: release,
  };
}

/** A number to a few significant figures. */
export function short(value: number, figures = 3): string {
  const rounded = Number(value.toPrecision(Math.max(figures, Math.min(6, Math.ceil(Math.log10(Math.abs(value)))))));
  const size = Math.abs(rounded);
  const text = size !== 0 && (size < 1e-3 || size >= 1e6) ? value.toExponential(figures - 2) : String(rounded);
  return text.replace(/^-/, "−");
}
