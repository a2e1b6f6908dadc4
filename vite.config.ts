import { defineConfig, type Plugin } from "vite";
import { VitePWA } from "vite-plugin-pwa";

// Workers start from blob: URLs, which is what makes them inherit a policy given in a <meta> tag.
const POLICY = [
  "default-src 'none'",
  "script-src 'self' 'wasm-unsafe-eval'",
  "worker-src 'self' blob:",
  "connect-src 'self'",
  "style-src 'self'",
  "img-src 'self'",
  "media-src blob:",
  "manifest-src 'self'",
  "base-uri 'none'",
  "form-action 'none'",
].join("; ");

// Only the built site gets it: the development server needs inline styles and a socket.
const securityPolicy: Plugin = {
  name: "security-policy",
  apply: "build",
  transformIndexHtml: () => [
    { tag: "meta", attrs: { "http-equiv": "Content-Security-Policy", content: POLICY }, injectTo: "head-prepend" },
  ],
};

export default defineConfig({
  base: "./",
  publicDir: "web/app/public",
  build: { assetsInlineLimit: 0, modulePreload: { polyfill: false } },
  worker: { format: "iife" },
  plugins: [
    securityPolicy,
    VitePWA({
      injectRegister: false,
      manifest: {
        name: "Minrange",
        short_name: "Minrange",
        description: "Unmix pictures and signals on your own device.",
        background_color: "#f7f6f3",
        theme_color: "#f7f6f3",
        icons: [192, 512].map((side) => ({ src: `icon-${side}.png`, sizes: `${side}x${side}`, type: "image/png" })),
      },
      // A new version waits until every tab of the old one is closed, so it never disturbs open work.
      workbox: {
        globPatterns: ["**/*.{html,js,css,wasm,svg,png,jpg,webp}"],
        maximumFileSizeToCacheInBytes: 8_000_000,
        ignoreURLParametersMatching: [/./],
        navigateFallback: null,
        inlineWorkboxRuntime: true,
        clientsClaim: true,
      },
    }),
  ],
});
