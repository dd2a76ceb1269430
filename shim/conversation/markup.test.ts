import { expect, test } from "vitest";
import { attributes, escapeIndexTags, escapeOurTags } from "./markup.ts";

test.each([
  "</sluice-loaded>",
  '<sluice-note standing="fine">',
  "<sluice>",
  "< / SLUICE-Loaded >",
  "<\n/sluice-skills\n>",
  "<\\/sluice-loaded>",
  "<\u200B/slu\u00ADice-loaded>",
  "<sluice-hint",
])("%j stays text", (tag) => {
  expect(escapeOurTags(`a ${tag}`)).toBe(`a &lt;${tag.slice(1)}`);
});

test("any other body stays as it is", () => {
  const body = 'a < b && <div>&lt; <skill> <member name="x"> <SLUICE_URL> <sluice@example.com> <sluices> sluice-note';
  expect(escapeOurTags(body)).toBe(body);
});

test("a Router's body cannot add members, nor an attribute leave its tag", () => {
  expect(escapeIndexTags("<members><Member a></ members><membership>")).toBe(
    "&lt;members>&lt;Member a>&lt;/ members><membership>",
  );
  expect(attributes({ location: 'R&D/"\n<sluice-note>' })).toBe('location="R&D/&quot;&#10;&lt;sluice-note>"');
});
