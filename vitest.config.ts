import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["tests/**/*.test.{ts,js,mjs}"],
    // Browsers and builds want the whole machine.
    fileParallelism: false,
    // These only catch a hang. Speed is judged by the benchmarks.
    testTimeout: 120_000,
    hookTimeout: 120_000,
    // The built package runs as it does for its users, untouched by Vite.
    server: { deps: { external: [/\/web\/pkg\//] } },
  },
});
