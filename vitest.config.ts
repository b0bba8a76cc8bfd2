import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["packages/*/src/**/*.test.ts", "test/**/*.test.ts"],
    // The tests mostly wait for git and the binary, so even two cores are better used by three workers.
    maxWorkers: Math.max(3, availableParallelism() - 1),
    testTimeout: process.env.PROPERTY_SCALE ? 0 : 120_000,
    hookTimeout: 600_000,
  },
});
