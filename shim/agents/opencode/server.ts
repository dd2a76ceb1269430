// What we ask of OpenCode's server, through the client that it gives a plugin. No call leaves the process.
import * as z from "zod";
import { marked } from "../../../shared/marks.ts";
import { checked, Message, type Part } from "./messages.ts";
import { Rule } from "./permissions.ts";

type Call = (request: {
  url: string;
  body?: unknown;
  headers?: object;
  throwOnError: true;
}) => Promise<{ data: unknown }>;

/** The client has no method to list skills or to save a part, so we use the HTTP client inside it. */
export interface Client {
  _client: Record<"get" | "post" | "patch", Call>;
}

const Messages = z.array(Message);
const Agents = z.array(z.object({ name: z.string(), permission: z.array(Rule) }));
const Skills = z.array(z.object({ name: z.string(), description: z.string().nullish() }));

const TOAST_MS = 10_000;

export function serverOf(client: Client) {
  async function call(method: keyof Client["_client"], url: string, body?: unknown) {
    const headers = { "content-type": "application/json" };
    return (await client._client[method]({ url, body, headers, throwOnError: true })).data;
  }
  return {
    messages: async (session: string) => checked(Messages, await call("get", `/session/${session}/message`)),
    /** Each agent's rules, and the skills that OpenCode lists, which are those with a description. */
    async setup() {
      const [agents, skills] = await Promise.all([call("get", "/agent"), call("get", "/skill")]);
      return {
        agents: Agents.parse(agents),
        skills: Skills.parse(skills).flatMap((one) => (one.description ? one.name : [])),
      };
    },
    save: (part: Part) => call("patch", `/session/${part.sessionID}/message/${part.messageID}/part/${part.id}`, part),
    /** As one toast, since each takes the place of the last. */
    tell(notices: string[]): void {
      if (notices.length === 0) return;
      const toast = { title: "Sluice", message: marked(notices.join("\n")), variant: "warning", duration: TOAST_MS };
      call("post", "/tui/show-toast", toast).catch(() => {});
    },
  };
}
export type Server = ReturnType<typeof serverOf>;
