import * as z from "zod";
import { fitsPage, SHOWN, shownTextOf } from "../../../shared/checks/text-files.ts";
import { formatBytes } from "../../../shared/limits.ts";
import { splitMarkdown } from "../../../shared/markdown.ts";
import { isMarkdown } from "../../../shared/records/kinds.ts";
import { placesOf } from "../../../shared/records/layout.ts";
import type { SnapshotFile } from "../../../shared/records/snapshot.ts";
import type { Query } from "../paths.ts";
import { lineBudget } from "../text/excerpt.ts";
import { renderMarkdown } from "../text/markdown.ts";
import { reveal } from "../text/reveal.ts";
import { Notice } from "./notice.tsx";
import { Card, Empty, Tabs } from "./page.tsx";
import { Badge } from "./values.tsx";

export const FileQuery = z.object({ path: z.string().optional(), source: z.stringbool().optional() });

/** The files of a version or of a submission, and where their pages are. */
export interface Folder {
  files: SnapshotFile[];
  hrefOf(page: "files" | "raw", query: Query): string;
}

const linesOf = (text: string): string[] => text.replace(/\r?\n$/, "").split(/\r?\n/, SHOWN.lines + 1);

function Source({ text }: { text: string }) {
  const lines = linesOf(text);
  const shown = lineBudget()(lines);
  return (
    <>
      <table class="code">
        <tbody>
          {shown.map((line, at) => (
            <tr id={`L${at + 1}`}>
              <td class="at">{at + 1}</td>
              <td>{reveal(line)}</td>
            </tr>
          ))}
        </tbody>
      </table>
      {shown.length < lines.length && <Notice tone="warn">The file goes on. Open it raw to read the rest.</Notice>}
    </>
  );
}

function Rendered({ folder, file, text }: { folder: Folder; file: SnapshotFile; text: string }) {
  const { frontMatter, body } = splitMarkdown(text);
  const places = placesOf(folder.files.map(({ path }) => path));
  const hrefOf = (path: string) => (places.has(path) ? folder.hrefOf("files", { path }) : undefined);
  return (
    <>
      {frontMatter && (
        <details class="front-matter" open>
          <summary>Front matter</summary>
          <pre>{reveal(frontMatter.text)}</pre>
        </details>
      )}
      <article class="prose">{renderMarkdown(body, { path: file.path, hrefOf })}</article>
    </>
  );
}

export function FileView({
  folder,
  file,
  asSource = false,
}: {
  folder: Folder;
  file: SnapshotFile;
  asSource?: boolean;
}) {
  const { path, bytes, executable } = file;
  const text = shownTextOf(file);
  const canRender = text && isMarkdown(path) && fitsPage(text);
  const isRendered = canRender && !asSource;
  const tabs = [
    ...(canRender ? [{ label: "Rendered", href: folder.hrefOf("files", { path }), isCurrent: !asSource }] : []),
    ...(text ? [{ label: "Source", href: folder.hrefOf("files", { path, source: 1 }), isCurrent: !isRendered }] : []),
    { label: text === undefined ? "Download" : "Raw", href: folder.hrefOf("raw", { path }), isCurrent: false },
  ];
  const aside = (
    <>
      {executable && <Badge tone="warn">executable</Badge>}
      <span class="quiet">{formatBytes(bytes.length)}</span>
      <Tabs look="segments" label="Show the file as" tabs={tabs} />
    </>
  );
  return (
    <Card title={<span class="path">{reveal(path)}</span>} aside={aside}>
      {text === undefined && <Empty title="A binary file">Download it to look inside.</Empty>}
      {text === "" && <Empty title="An empty file" />}
      {text && (isRendered ? <Rendered folder={folder} file={file} text={text} /> : <Source text={text} />)}
    </Card>
  );
}

/** Every file, beside the one at `path`. A folder's path opens its first file. */
export function FileBrowser({ folder, path, asSource }: { folder: Folder; path: string; asSource?: boolean }) {
  const file = folder.files.find((one) => path === "." || `${one.path}/`.startsWith(`${path}/`));
  return (
    <div class="split browser">
      <nav class="file-list" aria-label="Files">
        {folder.files.map((one) => (
          <a href={folder.hrefOf("files", { path: one.path })} aria-current={one === file ? "page" : undefined}>
            {reveal(one.path)}
          </a>
        ))}
      </nav>
      {file ? (
        <FileView folder={folder} file={file} asSource={asSource} />
      ) : (
        <Card>
          <Empty title="No such file">This version has nothing at {reveal(path)}. Choose one from the list.</Empty>
        </Card>
      )}
    </div>
  );
}
