import type * as z from "zod";
import { toDotPath } from "zod/v4/core";

/** The codes that the Worker answers with, and their HTTP status. Clients match on them, so they never change. */
export const ERROR_STATUS = {
  invalid_request: 400,
  unauthorized: 401,
  forbidden: 403,
  not_found: 404,
  conflict: 409,
  revoked: 410,
  too_large: 413,
  invalid_archive: 422,
  invalid_record: 422,
  digest_mismatch: 422,
  secret_found: 422,
  busy: 429,
  rate_limited: 429,
  internal: 500,
  not_configured: 503,
  no_model: 503,
  no_provider: 503,
} as const;

export type ApiErrorCode = keyof typeof ERROR_STATUS;
export const API_ERROR_CODES = Object.keys(ERROR_STATUS) as ApiErrorCode[];

/** The API's codes, and those of failures that happen on the developer's machine. */
export const ERROR_CODES = [
  ...API_ERROR_CODES,
  "unreachable",
  "no_login",
  "source_refused",
  "source_failed",
  "storage",
  "unsupported_format",
] as const;
export type ErrorCode = (typeof ERROR_CODES)[number];

/** A failure that we expect, with a message that names the cause and the fix. */
export class SluiceError extends Error {
  override name = "SluiceError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string) {
    super(message);
    this.code = code;
  }
}

const NO_ROOM = ["ENOSPC", "EDQUOT", "EFBIG"];

/** Any write can meet a full disk, so its fix is named here. */
export function messageOf(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const hasNoRoom = "code" in error && NO_ROOM.includes(String(error.code));
  return hasNoRoom ? `${error.message}; free some disk space` : error.message;
}

/** One of zod's complaints, with the place that it is about. */
export const describeIssue = ({ path, message }: z.core.$ZodIssue, within = ""): string =>
  `\`${toDotPath([...(within ? within.split(".") : []), ...path]) || "it"}\`: ${message}`;

export interface Failure {
  code: ErrorCode;
  message: string;
}

/** An error as data. Where this is used, what is not one of ours comes from the file system. */
export const failureOf = (error: unknown): Failure => ({
  code: error instanceof SluiceError ? error.code : "storage",
  message: messageOf(error),
});

/** Whether the Worker is out of reach for everyone, so that the cache stands in and further calls are in vain. */
export const isOutage = (error: unknown): boolean =>
  ["unreachable", "rate_limited", "no_provider"].includes(failureOf(error).code);

/** For one of the daily limits of Cloudflare's Free plan, such as "rows written". */
export const overQuota = (quota: string): SluiceError =>
  new SluiceError(
    "rate_limited",
    `The Worker has used up the day's ${quota} on Cloudflare's Free plan. Wait until 00:00 UTC, or have an admin move it to Workers Paid.`,
  );

/** The refusal for stored data that a later release wrote, which must never be misread. */
export const newerFormat = (what: string, found: number, known: number): SluiceError =>
  new SluiceError(
    "unsupported_format",
    `${what} has format ${found}, and this release of Sluice reads up to format ${known}. Upgrade Sluice.`,
  );
