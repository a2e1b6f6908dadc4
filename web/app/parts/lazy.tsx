import { signal } from "@preact/signals";
import type { ComponentType } from "preact";
import { useEffect } from "preact/hooks";
import { tell } from "../state/tasks.ts";

/** A view whose code is fetched when it is first shown. */
export function lazy<Props extends object>(load: () => Promise<ComponentType<Props>>) {
  const loaded = signal<ComponentType<Props>>();
  return (props: Props) => {
    useEffect(() => {
      load().then(
        (View) => {
          loaded.value = View;
        },
        (error) => {
          console.error(error);
          tell("This view could not be loaded: check the connection and reload the page.", "problem");
        },
      );
    }, []);
    const View = loaded.value;
    return View ? <View {...props} /> : null;
  };
}
