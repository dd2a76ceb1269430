import { expect, test } from "vitest";
import { parseQuery } from "./query.ts";
import { snippetOf } from "./snippet.ts";

test("a match in a long line is shown with what follows it, wherever it is", () => {
  for (let before = 0; before < 200; before++) {
    const line = `${"pad ".repeat(before)}port is 8443 ${"pad ".repeat(200)}`;
    expect(snippetOf(line, 1, parseQuery("port"), "port").text).toContain("port is 8443");
  }
});
