import { expect, test } from "vitest";
import { parametersOf, SKILL_READ, SKILL_SEARCH, sidecarTools } from "./model-tools.ts";

test("tool-parameters.ts has what the tools' schemas give", async () => {
  const lines = [SKILL_SEARCH, SKILL_READ, ...sidecarTools({ mayBeGlobal: true })].map(
    ({ name, input }) => `  ${name}: ${JSON.stringify(parametersOf(input))},\n`,
  );
  await expect(
    "// Each tool's input as JSON Schema, which would slow every start to work out. `npm test -- model-tools -u` writes it.\n" +
      `export const TOOL_PARAMETERS: Record<string, object> = {\n${lines.join("")}};\n`,
  ).toMatchFileSnapshot("tool-parameters.ts");
});
