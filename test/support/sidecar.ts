import { SidecarThread } from "../../shim/features/sidecar/thread/client.ts";

/** The sidecar's real thread over one folder, called as the extension calls it. */
export function sidecarAt(folder, { thread = new SidecarThread(), policy = {}, scope = {} } = {}) {
  const setting = {
    folder,
    policy: { retentionDays: 7, maxBytes: 0, ...policy },
    scope: { project: "/project", session: "one", receipts: [], ...scope },
  };
  const call = async (name, request = {}) => (await thread.run({ name, request }, setting)).text;
  return {
    folder,
    thread,
    call,
    search: (query, more) => call("search", { query, ...more }),
    /** Takes the output as text, or as `{ file }`. */
    capture(output, { signal, ...more } = {}) {
      const request = {
        tool: "bash",
        input: "make",
        reason: "24 KiB",
        file: output.file,
        copies: output.file && [output.file],
        ...more,
      };
      return thread.run({ name: "capture", request }, setting, { signal, texts: output.file ? [] : [output] });
    },
  };
}

/** Ordinary log lines, with `special` ones put in by line number. */
export const logOf = (count, special = {}) =>
  Array.from(
    { length: count },
    (_, at) => `${special[at + 1] ?? `step ${at + 1} of the build went as planned`}\n`,
  ).join("");
