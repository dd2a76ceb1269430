import { defineConfig } from "vitest/config";

/** These depend on what their process has loaded. */
const IN_OWN_PROCESS = ["shim/catalog/team/request.test.ts", "test/access.test.ts", "test/subagents.test.ts"];

/** These run every adapter, kill or restart processes, drive a browser or bundle afresh. */
const SLOW = "adapters/adapters backup bundle console-browser durable-object faults model outage serve sign-in"
  .split(" ")
  .map((name) => `test/${name}.test.ts`);
const ALL = ["{shared,shim,worker,test}/**/*.test.ts"];

/** The parts that `npm test`, `test:omp` and `test:slow` run. With no mode, vitest runs them all. */
const MODES: Record<string, { include: string[]; exclude: string[]; names?: RegExp }> = {
  quick: { include: ALL, exclude: SLOW, names: /^(?!.*\bomp\b)/is },
  // OMP takes three times as long as Pi to run the same scene.
  omp: { include: ALL, exclude: SLOW, names: /\bomp\b/i },
  slow: { include: SLOW, exclude: [] },
};

const common = {
  setupFiles: "test/support/property-setup.ts",
  unstubEnvs: true,
  restoreMocks: true,
  testTimeout: 90_000,
  hookTimeout: 90_000,
  expect: { poll: { timeout: 15_000 } },
};

export default defineConfig(({ mode }) => {
  const { include, exclude, names } = MODES[mode] ?? { include: ALL, exclude: [] };
  return {
    test: {
      testNamePattern: names,
      globalSetup: "test/support/global-setup.ts",
      // Much of a test is spent waiting for a host or for workerd, so even two cores can run three.
      maxWorkers: 3,
      projects: [
        {
          test: {
            ...common,
            name: "shared process",
            include,
            exclude: [...exclude, ...IN_OWN_PROCESS, "test/agents/**"],
            // Starting a process and importing the source again for each file would add a minute.
            isolate: false,
          },
        },
        { test: { ...common, name: "own process", include: include === ALL ? IN_OWN_PROCESS : [] } },
      ],
    },
  };
});
