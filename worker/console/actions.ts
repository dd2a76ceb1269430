import type { AuditAction } from "../store/audit.ts";
import type { Tone } from "./ui/values.tsx";

type Look = [section: string | undefined, tone?: Tone];

/** Of each action in the audit log: the section of the console that its target belongs to, and how it looks. */
const ACTIONS: Record<string, Look> = {
  publish: ["records", "good"],
  approve: ["records", "good"],
  adopt: ["records"],
  rollback: ["records", "warn"],
  revoke: ["records", "bad"],
  unrevoke: ["records"],
  remove: ["records", "bad"],
  erase: ["records", "bad"],
  "set-owner": ["records", "warn"],
  "set-repositories": ["records", "warn"],
  submit: ["reviews"],
  withdraw: ["reviews"],
  reject: ["reviews", "bad"],
  "start-trial": ["reviews", "warn"],
  "change-trial": ["reviews"],
  "end-trial": ["reviews"],
  "save-view": ["views"],
  "remove-view": ["views", "bad"],
  share: ["views", "warn"],
  unshare: ["views"],
  "create-token": ["tokens"],
  "revoke-token": ["tokens", "bad"],
  "create-team": ["teams"],
  "remove-team": ["teams", "bad"],
  "add-member": ["teams"],
  "remove-member": ["teams", "warn"],
  "create-account": ["people"],
  "set-role": ["people"],
  "sign-in": ["people"],
  readmit: ["people", "warn"],
  offboard: ["people", "bad"],
  mirror: ["mirrors"],
  restore: [undefined, "warn"],
} satisfies Record<AuditAction, Look>;

export const sectionOf = (action: string): string | undefined => ACTIONS[action]?.[0];
export const toneOf = (action: string): Tone | undefined => ACTIONS[action]?.[1];
