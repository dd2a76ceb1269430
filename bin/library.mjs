import { load } from "./load.mjs";

export const { createRanker, providerModel, workersAiModel } = await load("shared/library.ts");
