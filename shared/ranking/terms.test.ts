import * as fc from "fast-check";
import { expect, test } from "vitest";
import { tokenize } from "./terms.ts";

test("English text has the same tokens as it would beside a sign that needs the Unicode rules", () => {
  const piece = fc.constantFrom("C++", "f#", "use", "Effect", "SQL", "a", "B", "2", "‑", "—", "’", "•", "→", "↚");
  const chunks = fc.array(piece, { minLength: 1 }).map((pieces) => pieces.join(""));
  fc.assert(fc.property(chunks, (chunk) => void expect(tokenize(chunk)).toEqual(tokenize(`«${chunk}`))));
});
