import { parseJson } from "../../lib/files.ts";
import { type Launch, run } from "../../lib/process.ts";
import { SourceError } from "../remote/errors.ts";

const STATUSES: Record<string, number> = {
  unauthorized: 401,
  restricted_resource: 403,
  object_not_found: 404,
  directory_not_found: 404,
  invalid_request_url: 400,
  validation_error: 400,
  rate_limited: 429,
  service_overload: 529,
  service_unavailable: 503,
  internal_server_error: 500,
};

/** Runs `ntn`, and gives what it printed as the HTTP response that it stands for. */
export async function askNtn(
  args: string[],
  input: string | Uint8Array | undefined,
  launch: Launch,
): Promise<Response> {
  const { ending, status, stdout, stderr } = await run(["ntn", ...args], { ...launch, input });
  if (ending === "missing") throw new SourceError("AUTH_REQUIRED");
  if (ending !== "exit") throw new SourceError(ending === "overflow" ? "SOURCE_RESPONSE_INVALID" : "TIMEOUT");
  const isError = status !== 0 || (parseJson(stdout) as { object?: string } | undefined)?.object === "error";
  if (!isError) return new Response(stdout);

  // Its error output has no documented form, so it is searched for the API's codes.
  const said = stdout + stderr;
  const code = Object.keys(STATUSES).find((known) => said.includes(known));
  if (code) return Response.json({ object: "error", code, message: "" }, { status: STATUSES[code] });
  if (said.includes("--notion-version")) throw new SourceError("CLI_UNSUPPORTED");
  throw new SourceError(/log ?in|logged|auth|token/i.test(said) ? "AUTH_REQUIRED" : "SOURCE_UNAVAILABLE");
}
