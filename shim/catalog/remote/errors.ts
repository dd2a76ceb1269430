import { type ErrorCode, SluiceError } from "../../../shared/errors.ts";

/** All that a user is told of a remote's failure. Its own words may hold a credential or a page's text. */
const HINTS = {
  AUTH_REQUIRED: "Set NOTION_API_TOKEN to a valid token, or run `ntn login`",
  ACCESS_DENIED: "Share the database with the connection, and give that the capability that this needs",
  NOT_FOUND: "It is deleted or not shared with the connection. Check its id, and its Connections in Notion",
  AMBIGUOUS_DATABASE: "Several databases have that title. Give `database` as an id",
  RATE_LIMITED: "Notion asked for a pause. Try again in a few minutes",
  CACHE_MISSING: "It is set to work offline, and this is not cached. Turn `offline` off once",
  INVALID_VIEW: "Choose one that /sluice views lists",
  CONTENT_INCOMPLETE: "Notion left out part of the page. Shorten it, or share the blocks in it with the connection",
  REFERENCE_UNAVAILABLE: "A page in its References is deleted or not shared. Share it, or take it out of that column",
  CATALOG_INCOMPLETE:
    "Its listing is partial, so the name may not be the only one. Add @ and the source's id, or refresh",
  CLI_UNSUPPORTED: "Update `ntn` to 0.22.12 or later",
  REQUEST_REFUSED: "Notion refused the request as invalid. Check the database's columns",
  TIMEOUT: "It gave no answer in time. Try again, or raise `requestTimeoutMs`",
  SOURCE_UNAVAILABLE: "It cannot be reached, or is failing. Check the network, then refresh",
  SOURCE_COMMAND_MISSING: "Its `command` cannot be started. Correct the path",
  SOURCE_COMMAND_FAILED: "Run its `command` by hand to see why",
  SOURCE_RESPONSE_INVALID: "Its reply is not in the documented form. Update it, or check for a proxy",
  SOURCE_INTEGRITY: "What it exported is not what it listed. Clear its cache, then try again",
};
export type SourceCode = keyof typeof HINTS;

export const isSourceCode = (code: string): code is SourceCode => Object.hasOwn(HINTS, code);

export class SourceError extends SluiceError {
  readonly sourceCode: SourceCode;

  constructor(
    sourceCode: SourceCode,
    code: ErrorCode = sourceCode === "AUTH_REQUIRED" ? "source_refused" : "source_failed",
  ) {
    super(code, `${sourceCode}: ${HINTS[sourceCode]}.`);
    this.sourceCode = sourceCode;
  }
}

export const hasCode = (error: unknown, ...codes: SourceCode[]): boolean =>
  error instanceof SourceError && codes.includes(error.sourceCode);
