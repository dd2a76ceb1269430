import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { expect, test } from "vitest";
import { archiveOf } from "../../test/support/archives.ts";
import { packArchive, unpackArchive } from "./archive.ts";
import { assertSafePaths, manifestOf, snapshotId } from "./snapshot.ts";

const file = (path, text, executable = false) => ({ path, executable, bytes: new TextEncoder().encode(text) });
const idOf = (files) => snapshotId(manifestOf(files));

test("the id of a snapshot is fixed by its manifest", () => {
  const files = [file("b", "2", true), file("SKILL.md", "1")];
  expect(idOf(files)).toBe("7520f70e1f3f90f32dba967ec39f228ee0fccd2c8316a1a52c581bd83a542bad");
  expect(idOf(files.toReversed())).toBe(idOf(files));
  expect(idOf([file("b", "2"), files[1]])).not.toBe(idOf(files));
});

test("any files come back as they went in", async () => {
  const name = fc.stringMatching(/^[a-zé文 _-]{1,60}$/);
  const anyFile = fc.record({ path: name, executable: fc.boolean(), bytes: fc.uint8Array({ maxLength: 700 }) });
  await fc.assert(
    fc.asyncProperty(fc.array(anyFile, { maxLength: 5 }), async (list) => {
      const files = list.map((item, at) => ({ ...item, path: `${at}/${item.path}/${item.path}` }));
      expect(await unpackArchive(await packArchive(files), idOf(files))).toEqual(files);
    }),
  );
});

test.each([
  [["../x"]],
  [["a/../../x"]],
  [["/etc/x"]],
  [["C:/x"]],
  [["a\\..\\x"]],
  [["a//b"]],
  [["./a"]],
  [["a\nb"]],
  [[".GIT/config"]],
  [["a", "A"]],
  [["a", "a/b"]],
  [[`${"a/".repeat(40)}b`]],
  [["x".repeat(256)]],
])("the paths %j are refused", (paths) => {
  expect(() => assertSafePaths(paths)).toThrow(/^The path/);
});

test("an archive that is unsafe, too large, cut short or altered is refused", async () => {
  const codeOf = ({ archive, snapshot }) =>
    unpackArchive(archive, snapshot).then(
      () => "accepted",
      ({ code }) => code,
    );
  const good = await archiveOf({ "SKILL.md": "Text" });
  const many = (count) => archiveOf(Object.fromEntries(Array.from({ length: count }, (_, n) => [`f${n}`, ""])));
  expect(await codeOf(good)).toBe("accepted");
  expect(await codeOf(await many(1024))).toBe("accepted");
  expect(await codeOf(await many(1025))).toBe("too_large");
  expect(await codeOf(await archiveOf({ big: Buffer.alloc(20 * 2 ** 20 + 1) }))).toBe("too_large");
  expect(await codeOf({ ...good, archive: gzipSync(Buffer.alloc(40 * 2 ** 20)) })).toBe("too_large");
  expect(await codeOf(await archiveOf({ "^^/escape": "x" }))).toBe("invalid_archive");
  expect(await codeOf(await archiveOf({ link: "" }, { type: "symlink", linkname: "x" }))).toBe("invalid_archive");
  expect(await codeOf({ ...good, archive: good.archive.subarray(0, -12) })).toBe("invalid_archive");
  expect(await codeOf({ ...good, archive: (await archiveOf({ "SKILL.md": "Other" })).archive })).toBe(
    "digest_mismatch",
  );
});
