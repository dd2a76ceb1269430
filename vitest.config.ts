import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{shared,shim,worker,test}/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/property-setup.ts",
    // Most of a test is spent waiting for a host or for workerd, so even two cores can run two.
    maxWorkers: 2,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
