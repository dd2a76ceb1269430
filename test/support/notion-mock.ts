// Notion's API on loopback, in its documented wire format, for one Skills database.
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { createServer } from "node:http";
import { extname } from "node:path";
import { onTestFinished } from "vitest";
import { packArchive } from "../../shared/records/archive.ts";

export const TOKEN = "ntn_mock0secret0token";
const plain = (id) => id.replaceAll("-", "");
const texts = (text) => (text ? [{ type: "text", plain_text: text }] : []);
const failure = (status, code) => ({ status, json: { object: "error", status, code, message: `It echoes ${TOKEN}` } });
/** Some of the extensions that Notion lists. Any other is refused. */
const CONTENT_TYPES = {
  ".gif": "image/gif",
  ".ico": "image/vnd.microsoft.icon",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".txt": "text/plain",
};

/**
 * `add` and `edit` take `{ title, description, body, kind, files, members, references, tags }`. While `fault(call)` gives
 * `{ status, code, headers }`, that is the answer; with `after: true` the request takes effect first.
 */
export async function startNotion({ rowLimit = 10_000 } = {}) {
  const [database, table] = [randomUUID(), randomUUID()];
  const mock = {
    database,
    pages: [],
    views: [],
    calls: [],
    fault: undefined,
    hasSkillsRoute: true,
    givesMarkdown: false,
    maxUploadBytes: 5 * 2 ** 20,
  };
  const uploads = new Map();
  const queries = new Map();
  const find = (id) => mock.pages.find((page) => plain(page.id) === plain(id));
  let minutes = 0;
  const tick = () => new Date(Date.UTC(2026, 0, 1, 0, minutes++)).toISOString();

  const add = (page) =>
    mock.pages[
      mock.pages.push({
        id: randomUUID(),
        description: "",
        body: `The body of ${page.title}.`,
        files: {},
        members: [],
        references: [],
        tags: [],
        version: 1,
        created: tick(),
        edited: tick(),
        ...page,
      }) - 1
    ];
  const edit = (page, changes, edited = tick()) => Object.assign(page, changes, { version: page.version + 1, edited });
  const mentions = (page) =>
    page.references.map(([label, { id }]) => ({ type: "mention", plain_text: label, mention: { page: { id } } }));

  const pageJson = (page) => ({
    object: "page",
    id: page.id,
    created_time: page.created,
    last_edited_time: page.edited,
    in_trash: false,
    properties: {
      Nom: { id: "title", type: "title", title: texts(page.title) },
      Résumé: {
        id: "notion%3A%2F%2Fskills%2Fdescription_property",
        type: "rich_text",
        rich_text: texts(page.description),
      },
      Fichiers: {
        id: "f",
        type: "files",
        files: Object.keys(page.files).map((name) => ({
          name,
          file: { url: `${mock.url}/signed/${page.id}/${name}` },
        })),
      },
      Tags: { id: "t", type: "multi_select", multi_select: page.tags.map((name) => ({ name })) },
      Kind: { id: "k", type: "select", select: page.kind ? { name: page.kind } : null },
      Members: {
        id: "m",
        type: "relation",
        relation: page.members.slice(0, 25).map(({ id }) => ({ id })),
        has_more: page.members.length > 25,
      },
      References: { id: "r", type: "rich_text", rich_text: mentions(page) },
    },
  });
  const tableJson = () => {
    const columns = Object.entries(pageJson({ id: "", files: {}, tags: [], members: [], references: [] }).properties);
    const properties = Object.fromEntries(columns.map(([name, { id, type }]) => [name, { id, type, [type]: {} }]));
    return {
      object: "data_source",
      id: table,
      title: texts("Team Skills"),
      parent: { database_id: database },
      properties,
    };
  };
  function list(all, { start_cursor = 0, page_size = 100 }, limit = Infinity) {
    const [from, items] = [Number(start_cursor), all.slice(0, limit)];
    const end = from + Number(page_size);
    const isCut = all.length > limit && end >= items.length;
    const request_status = isCut ? { type: "incomplete", incomplete_reason: "query_result_limit_reached" } : undefined;
    return {
      object: "list",
      results: items.slice(from, end),
      has_more: end < items.length,
      next_cursor: end < items.length ? String(end) : null,
      request_status,
    };
  }
  function write(page, { properties = {}, markdown, replace_content }) {
    const text = (runs) => runs?.map((run) => run.text.content).join("");
    const files = properties.Fichiers?.files.map(({ name, file_upload }) => [name, uploads.get(file_upload.id).text]);
    const changes = {
      title: text(properties.Nom?.title),
      description: text(properties.Résumé?.rich_text),
      kind: properties.Kind?.select.name,
      files: files && Object.fromEntries(files),
      body: markdown ?? replace_content?.new_str,
    };
    return pageJson(edit(page, Object.fromEntries(Object.entries(changes).filter(([, value]) => value !== undefined))));
  }

  const routes = {
    "GET users/me": () => ({
      id: "bot",
      bot: { workspace_limits: { max_file_upload_size_in_bytes: mock.maxUploadBytes } },
    }),
    "POST search": (_, input) => list([tableJson()], input),
    "GET databases/(.+)": ([id]) => plain(id) === plain(database) && { data_sources: [{ id: table }] },
    "GET data_sources/(.+)": ([id]) => plain(id) === plain(table) && tableJson(),
    "POST data_sources/(.+)/query"(_, { filter = {}, ...input }) {
      const fits = ({ created, title, isApart }) =>
        !isApart && created >= (filter.created_time?.on_or_after ?? "") && title === (filter.title?.equals ?? title);
      return list(mock.pages.filter(fits).map(pageJson), input, rowLimit);
    },
    "GET ai/skills/(.+)"([id]) {
      const page = find(id);
      if (!mock.hasSkillsRoute) return failure(400, "invalid_request_url");
      const content = mock.givesMarkdown ? { markdown: page?.body } : { url: `${mock.url}/signed/${id}` };
      return page ? { id, version_id: `v${page.version}`, ...content } : failure(404, "directory_not_found");
    },
    "GET pages/(.+)/markdown"([id]) {
      const { body, isTruncated = false, unknown = [] } = find(id) ?? {};
      return find(id) && { markdown: body, truncated: isTruncated, unknown_block_ids: unknown };
    },
    "GET pages/(.+)/properties/m": ([id], input) =>
      list(
        find(id).members.map((member) => ({ relation: { id: member.id } })),
        input,
      ),
    "GET pages/(.+)/properties/r": ([id], input) =>
      list(
        mentions(find(id)).map((rich_text) => ({ rich_text })),
        input,
      ),
    "GET pages/([^/]+)": ([id]) => find(id) && pageJson(find(id)),
    "POST pages": (_, input) => write(add({}), input),
    "PATCH pages/([^/]+)(?:/markdown)?": ([id], input) => write(find(id), input),
    "POST file_uploads"(_, { filename, content_type }) {
      const [id, type] = [randomUUID(), CONTENT_TYPES[extname(filename).toLowerCase()]];
      if (!type || type !== (content_type ?? type)) return failure(400, "validation_error");
      uploads.set(id, { type });
      return { id, content_type: type };
    },
    async "POST file_uploads/(.+)/send"([id], form) {
      const [file, upload] = [form.get("file"), uploads.get(id)];
      if (file.type.split(";")[0] !== upload.type || file.size > mock.maxUploadBytes)
        return failure(400, "validation_error");
      upload.text = await file.text();
      return { id };
    },
    "GET views": (_, input) =>
      list(
        mock.views.map(({ id }) => ({ object: "view", id })),
        input,
      ),
    "GET views/([^/]+)": ([id]) => mock.views.find((view) => view.id === id),
    "POST views/(.+)/queries"([view], input) {
      const id = randomUUID();
      queries.set(
        id,
        mock.pages
          .filter(mock.views.find((one) => one.id === view).holds)
          .map((page) => ({ object: "page", id: page.id })),
      );
      return { ...list(queries.get(id), input), object: "view_query", id };
    },
    "GET views/.+/queries/(.+)": ([id], input) => queries.has(id) && list(queries.get(id), input),
    "DELETE views/.+/queries/(.+)": ([id]) => ({ deleted: queries.delete(id) }),
  };

  async function signed([id, ...path]) {
    const { title, description, body, files } = find(id);
    if (path.length > 0) return files[path.join("/")];
    const all = { "SKILL.md": `---\nname: ${title}\ndescription: ${description}\n---\n\n${body}`, ...files };
    return packArchive(
      Object.entries(all).map(([name, text]) => ({ path: `${title}/${name}`, bytes: Buffer.from(text) })),
    );
  }

  async function answer(req, url) {
    if (req.headers.authorization !== `Bearer ${TOKEN}`) return failure(401, "unauthorized");
    if (req.headers["notion-version"] !== "2026-03-11") return failure(400, "validation_error");
    const sent = new Response(Buffer.concat(await req.toArray()), {
      headers: { "content-type": req.headers["content-type"] ?? "" },
    });
    const input = /multipart/.test(req.headers["content-type"])
      ? await sent.formData()
      : await sent.json().catch(() => Object.fromEntries(url.searchParams));
    // The deprecated default is refused too. Only a call with Markdown may name a version.
    const hasMarkdown = url.pathname.endsWith("/markdown") || input.markdown !== undefined;
    if (input.markdown_version !== (hasMarkdown ? "v2" : undefined)) return failure(400, "validation_error");
    for (const [route, handle] of Object.entries(routes)) {
      const match = new RegExp(`^${route}$`).exec(`${req.method} ${url.pathname.slice("/v1/".length)}`);
      const reply = match && ((await handle(match.slice(1), input)) || failure(404, "object_not_found"));
      if (reply) return reply.json ? reply : { status: 200, json: reply };
    }
    return failure(400, "invalid_request_url");
  }

  const server = createServer(async (req, res) => {
    const url = new URL(req.url, mock.url);
    const call = { line: `${req.method} ${url.pathname}`, authorization: req.headers.authorization, at: Date.now() };
    mock.calls.push(call);
    if (url.pathname.startsWith("/signed/")) return res.end(await signed(url.pathname.split("/").slice(2)));
    const fault = mock.fault?.(call);
    const reply = !fault || fault.after ? await answer(req, url) : undefined;
    const { status, json } = fault ? failure(fault.status, fault.code) : reply;
    res.writeHead(status, { "Content-Type": "application/json", ...fault?.headers }).end(JSON.stringify(json));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  onTestFinished(() => server.close().closeAllConnections());
  mock.url = `http://127.0.0.1:${server.address().port}`;
  return Object.assign(mock, {
    add,
    edit,
    addView: (name, holds) => mock.views[mock.views.push({ id: randomUUID(), name, holds }) - 1],
    /** The calls since this was last asked, without their ids. */
    drain: () => mock.calls.splice(0).map(({ line }) => line.replace(/[\da-f-]{32,36}/g, "*")),
    env: { NOTION_API_BASE_URL: mock.url, NOTION_API_TOKEN: TOKEN },
    source: { id: "notion", type: "notion", database },
  });
}
