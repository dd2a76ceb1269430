import fs from "node:fs";

/** Stands in for the companion's tools. `index_status` answers with the project's status.txt, if there is one. */
export default function (api) {
  const replies = {
    codebase_context: () => "if (x) throw new Error('not indexed'); // INDEXING WARNING",
    codebase_search() {
      throw new Error("The embedding server is down");
    },
    index_status: () =>
      fs.existsSync("status.txt") ? fs.readFileSync("status.txt", "utf8") : "1,200 chunks are indexed.",
  };
  for (const [name, reply] of Object.entries(replies)) {
    api.registerTool({
      name,
      label: name,
      description: name,
      parameters: { type: "object", properties: {} },
      loadMode: "essential",
      execute: async () => ({ content: [{ type: "text", text: reply() }], details: {} }),
    });
  }
}
