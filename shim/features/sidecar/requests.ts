import * as z from "zod";
import { SIDECAR_LIMITS } from "./limits.ts";

const global = z.boolean().optional();
const text = z.string().optional();
const days = z.number().min(0).optional();
const neighbours = z.int().min(0).max(3).optional();
const chunk = z.union([z.string(), z.number()]);

/** The parameters of each operation, by the name that its tool has after `context_`. */
export const REQUESTS = {
  search: z.object({
    query: z.string().max(SIDECAR_LIMITS.queryChars),
    source_id: text,
    tool_name: text,
    limit: z.int().min(1).max(25).optional(),
    offset: z.int().min(0).optional(),
    full_content: z.boolean().optional(),
    global,
  }),
  get: z.object({ source_id: z.string(), chunk_id: chunk, before: neighbours, after: neighbours, global }),
  export: z.object({
    source_id: z.string(),
    file_path: text,
    chunk_id: chunk.optional(),
    before: neighbours,
    after: neighbours,
    global,
  }),
  list: z.object({
    source_id: text,
    tool_name: text,
    project_path: text,
    session_id: text,
    newer_than_days: days,
    older_than_days: days,
    limit: z.int().min(1).max(50).optional(),
    offset: z.number().min(0).optional(),
    global,
  }),
  stats: z.object({ global }),
  purge: z.object({
    expired: z.boolean().optional(),
    older_than_days: days,
    source_id: text,
    project_path: text,
    session_id: text,
    global,
  }),
};

export type Operation = keyof typeof REQUESTS;
export type Request<Name extends Operation> = z.infer<(typeof REQUESTS)[Name]>;

/** What a conversation may see without `global`. */
export interface Visibility {
  project: string;
  /** Empty where the conversation cannot be known, which leaves all of the project. */
  session: string;
  /** Sources whose receipts or pointers it holds, as a fork does those of its parent. */
  receipts: string[];
}

export interface Capture {
  tool: string;
  input: string;
  /** The host's file with the whole output. Without one, the output follows in pieces. */
  file?: string;
  /** The host's files of this output, which are wiped if it holds a secret. */
  copies?: string[];
  /** For the receipt: which limit was passed, and how the call ended if it failed. */
  reason: string;
  outcome?: string;
  /** What the host would have sent in the receipt's place. Missing if the receipt is not sent. */
  hostBytes?: number;
}

/** An output that is leaving the conversation. */
export type Kept = Pick<Capture, "tool" | "input" | "file">;
