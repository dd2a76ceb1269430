import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["{shared,shim,worker,test}/**/*.test.ts"],
    globalSetup: "test/support/global-setup.ts",
    setupFiles: "test/support/property-setup.ts",
    // Much of a test is spent waiting for a host or for workerd, so even two cores can run three.
    maxWorkers: 3,
    // Starting a process and importing the source again for each file would add over a minute.
    isolate: false,
    unstubEnvs: true,
    restoreMocks: true,
    testTimeout: 90_000,
    hookTimeout: 90_000,
    expect: { poll: { timeout: 15_000 } },
  },
});
