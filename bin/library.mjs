import { createJiti } from "jiti";

// Node does not strip types under node_modules, and jiti does.
const jiti = createJiti(import.meta.url, { interopDefault: false });

export const { createRanker, providerModel, workersAiModel } = await jiti.import("../shared/library.ts");
