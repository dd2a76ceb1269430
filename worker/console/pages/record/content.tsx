import { Hono } from "hono";
import * as z from "zod";
import type { ApiEnv } from "../../../http/router.ts";
import { Ordinal, query } from "../../http/input.ts";
import { fileAt, rawFile } from "../../http/raw-file.ts";
import { maintains, type PageContext } from "../../http/session.ts";
import { recordHref } from "../../paths.ts";
import { FileBrowser, FileQuery, FileView, type Folder } from "../../ui/files.tsx";
import { About } from "./about.tsx";
import { readVersion } from "./access.ts";
import { RecordFrame } from "./frame.tsx";

const atVersion = query(FileQuery.extend({ version: z.optional(Ordinal) }));

async function open(c: PageContext, name: string, version?: number) {
  const record = readVersion(c, name, version);
  const folder: Folder = {
    files: await c.var.store.snapshots.files(record.snapshot),
    hrefOf: (page, query) => recordHref(name, page, { version, ...query }),
  };
  return { record, folder };
}

export const content = new Hono<ApiEnv>().basePath("/records/:name");

content.get("/", atVersion, async (c) => {
  const { name } = c.req.param();
  const { version } = c.req.valid("query");
  const { records, history } = c.var.store;
  history.assertKnown(name);
  // The history is all that is left to see of it, and says why.
  if (!version && !maintains(c, name) && !records.find(name)) return c.redirect(recordHref(name, "history"));
  const { record, folder } = await open(c, name, version);
  return c.render(
    <RecordFrame name={name} shown={record}>
      <div class="split command-first">
        <FileView folder={folder} file={fileAt(folder.files, record.entryFile)} />
        <About record={record} />
      </div>
    </RecordFrame>,
    { title: name },
  );
});

content.get("/files", atVersion, async (c) => {
  const { name } = c.req.param();
  const { version, path, source } = c.req.valid("query");
  const { record, folder } = await open(c, name, version);
  return c.render(
    <RecordFrame name={name} tab="files" shown={record}>
      <FileBrowser folder={folder} path={path ?? record.entryFile} asSource={source ?? !path} />
    </RecordFrame>,
    { title: `Files · ${name}` },
  );
});

content.get("/raw", atVersion, async (c) => {
  const { version, path } = c.req.valid("query");
  const { record, folder } = await open(c, c.req.param("name"), version);
  return rawFile(c, fileAt(folder.files, path ?? record.entryFile));
});
