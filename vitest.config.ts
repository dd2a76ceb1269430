import { defineConfig } from "vitest/config";

/** These depend on what their process has loaded. */
const IN_OWN_PROCESS = ["shim/catalog/team/request.test.ts", "test/access.test.ts", "test/subagents.test.ts"];

const common = {
  setupFiles: "test/support/property-setup.ts",
  unstubEnvs: true,
  restoreMocks: true,
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { poll: { timeout: 15_000 } },
};

export default defineConfig({
  test: {
    globalSetup: "test/support/global-setup.ts",
    // Much of a test is spent waiting for a host or for workerd, so even two cores can run three.
    maxWorkers: 3,
    projects: [
      {
        test: {
          ...common,
          name: "shared process",
          include: ["{shared,shim,worker,test}/**/*.test.ts"],
          exclude: [...IN_OWN_PROCESS, "test/agents/**"],
          // Starting a process and importing the source again for each file would add a minute.
          isolate: false,
        },
      },
      { test: { ...common, name: "own process", include: IN_OWN_PROCESS } },
    ],
  },
});
