import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

const SLOW = "**/slow/**/*.test.ts";

// Every package's `vitest run` finds this file, and tests its own folder. `--mode slow` runs the slow tests instead.
export default defineConfig(({ mode }) => ({
  test: {
    include: [mode === "slow" ? SLOW : "**/*.test.ts"],
    exclude: ["**/{node_modules,dist,fixtures,.ci}/**", ...(mode === "slow" ? [] : [SLOW])],
    // A worker keeps its modules and its warm process from one file to the next.
    isolate: false,
    server: { deps: { external: [/\/packages\/\w+\/dist\//] } },
    // The tests mostly wait for git and the binary, so even two cores are better used by three workers.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: process.env.PROPERTY_SCALE ? 0 : 120_000,
    hookTimeout: 600_000,
  },
}));
