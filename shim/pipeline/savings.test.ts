import { expect, test } from "vitest";
import { SCOPED_TOOLS } from "./model-tools.ts";
import { TOOL_BYTES } from "./savings.ts";

test("each tool is counted at the size of its definition", () => {
  const sizes = SCOPED_TOOLS.map(({ name, description, input }) => {
    const definition = { name, description, parameters: input.toJSONSchema({ io: "input" }) };
    return [name, Buffer.byteLength(JSON.stringify(definition))];
  });
  expect(TOOL_BYTES).toEqual(Object.fromEntries(sizes));
});
