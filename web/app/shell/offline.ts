import { signal } from "@preact/signals";

export const offline = signal<"ready" | "update">();

/** Installs the service worker, which keeps a copy of the whole site. */
export async function keepOffline(): Promise<void> {
  if (import.meta.env.DEV || !("serviceWorker" in navigator)) return;
  const { Workbox } = await import("workbox-window");
  const workbox = new Workbox("./sw.js");
  workbox.addEventListener("waiting", () => {
    offline.value = "update";
  });
  // Private windows and some embedding pages forbid it, and the page then works online only.
  if (!(await workbox.register().catch(() => undefined))) return;
  await navigator.serviceWorker.ready;
  offline.value ??= "ready";
}
