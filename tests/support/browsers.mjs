// Starts the browsers that `npm test` set up.
import { chromium, firefox } from "playwright-core";
import { BROWSERS } from "../../web/scripts/setup.mjs";
import { onPath } from "../../web/scripts/shell.mjs";

export function launchChromium(options = {}) {
  const args = ["--disable-gpu", "--disable-quic", ...(options.args ?? [])];
  return chromium.launch({ executablePath: onPath(BROWSERS.chromium.programs), ...options, args });
}

export function launchFirefox(options = {}) {
  const executablePath = onPath(BROWSERS.firefox.programs);
  // A stock Firefox speaks WebDriver BiDi, and Playwright's own build speaks another protocol.
  return firefox.launch({ ...(executablePath && { executablePath, channel: "moz-firefox" }), ...options });
}
