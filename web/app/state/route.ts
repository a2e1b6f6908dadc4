import { computed, signal } from "@preact/signals";

/** The address's query, which alone says what is on screen. That works from any path on any static host. */
export const query = signal(new URLSearchParams(location.search));
export const embedded = query.value.has("embed");
export const view = computed(() => query.value.get("view") ?? (query.value.has("sample") ? "result" : "home"));

export const onResult = computed(() => view.value === "result" || view.value === "geometry");

addEventListener("popstate", () => {
  query.value = new URLSearchParams(location.search);
});

export type Place = Record<string, string | undefined>;

export function address(place: Place, embed = embedded): string {
  const fields = Object.entries(place).flatMap(([name, value]) => (value === undefined ? [] : [[name, value]]));
  const text = new URLSearchParams(fields).toString().replaceAll("%2C", ",");
  const search = [embed && "embed", text].filter(Boolean).join("&");
  return search ? `?${search}` : location.pathname;
}

export function go(place: Place, { replace = false } = {}): void {
  const url = new URL(address(place), location.href);
  if (url.href === location.href) return;
  // An embedded page must not fill its host's history.
  history[replace || embedded ? "replaceState" : "pushState"](null, "", url);
  query.value = url.searchParams;
  if (!replace) scrollTo(0, 0);
}
