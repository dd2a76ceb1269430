import { Account, AccountList, Belongings, Offboarded, type OffboardRequest } from "../../shared/api/accounts.ts";
import {
  BackupPage,
  type Part,
  type RestoreRequest,
  RestoreResult,
  SnapshotIds,
  type StageRequest,
} from "../../shared/api/backup.ts";
import { type CheckRequest, CheckResult } from "../../shared/api/checks.ts";
import { Feedback, FeedbackList, type FeedbackQuery, type FeedbackRequest } from "../../shared/api/feedback.ts";
import {
  AuditPage,
  type AuditQuery,
  type Change,
  Outcome,
  type ReasonRequest,
  type RevokeRequest,
  type RollbackRequest,
} from "../../shared/api/governance.ts";
import { type HealthQuery, HealthReport } from "../../shared/api/health.ts";
import { MachineList, type MachinesQuery } from "../../shared/api/machines.ts";
import { type PublishRequest, PublishResult, UploadResult } from "../../shared/api/publishing.ts";
import { CatalogHead, TeamRecord } from "../../shared/api/records.ts";
import {
  Review,
  ReviewDetail,
  ReviewsPage,
  type ReviewsQuery,
  type VerdictRequest,
  VerdictResult,
} from "../../shared/api/reviews.ts";
import { SavingsReport } from "../../shared/api/savings.ts";
import { RepositoryScope, ScopeList, type ScopeRequest } from "../../shared/api/scopes.ts";
import { MirroredList, SubscriptionList } from "../../shared/api/subscriptions.ts";
import { Ownership, type OwnershipRequest, Team, TeamList } from "../../shared/api/teams.ts";
import { NewToken, TokenInfo, TokenList, type TokenRequest } from "../../shared/api/tokens.ts";
import type { Testers } from "../../shared/api/trials.ts";
import { type UsageQuery, UsageReport } from "../../shared/api/usage.ts";
import { NewShare, Share, ShareList, ViewList, ViewPreview, type ViewRequest } from "../../shared/api/views.ts";
import { type Delta, post, TeamClient, TRANSFER_TIMEOUT_MS } from "../catalog/team/client.ts";

const DELETE = { method: "DELETE" };

const at = (collection: string, name: string): string => `/${collection}/${encodeURIComponent(name)}`;

function withQuery(path: string, query: object): string {
  const given = Object.entries(query).filter(([, value]) => value !== undefined);
  return `${path}?${new URLSearchParams(given)}`;
}

/** The whole API. It is apart from `TeamClient` so that a session does not load its schemas. */
export class ApiClient extends TeamClient {
  head = () => this.json(CatalogHead, "/catalog");
  record = (name: string) => this.json(TeamRecord, at("records", name));
  publish = (request: PublishRequest) => this.json(PublishResult, "/publishes", post(request));
  check = (request: CheckRequest) => this.json(CheckResult, "/checks", post(request));
  subscriptions = () => this.json(SubscriptionList, "/subscriptions");
  mirrored = (name: string) => this.json(MirroredList, `${at("subscriptions", name)}/records`);

  /** Every page as one. */
  async changesSince(from?: CatalogHead): Promise<Delta> {
    const all: Delta = { head: from!, changes: new Map(), isWhole: false };
    for await (const { head, changes, policy, isWhole } of this.pagesSince(from)) {
      if (isWhole) Object.assign(all, { changes: new Map(), policy, isWhole });
      for (const [name, record] of changes) all.changes.set(name, record);
      Object.assign(all, { head }, policy && { policy });
    }
    return all;
  }

  upload(archives: { snapshot: string; archive: Uint8Array }[]): Promise<UploadResult> {
    const body = new FormData();
    for (const { snapshot, archive } of archives) body.append(snapshot, new Blob([archive]), `${snapshot}.tar.gz`);
    return this.json(UploadResult, "/snapshots", { method: "POST", body, timeoutMs: TRANSFER_TIMEOUT_MS });
  }

  #change =
    <Request>(action: Change["action"]) =>
    (name: string, request: Partial<Request> = {}) =>
      this.json(Outcome, `${at("records", name)}/${action}`, post(request));
  remove = this.#change<ReasonRequest>("remove");
  rollback = this.#change<RollbackRequest>("rollback");
  revoke = this.#change<RevokeRequest>("revoke");
  unrevoke = this.#change<RevokeRequest>("unrevoke");
  erase = this.#change<RevokeRequest>("erase");
  eraseReview = (id: number, request: Partial<ReasonRequest> = {}) =>
    this.json(Outcome, `/reviews/${id}/erase`, post(request));
  preview = (change: Change) => this.json(Outcome, "/previews", post(change));

  reviews = (query: Partial<ReviewsQuery> = {}) => this.json(ReviewsPage, withQuery("/reviews", query));
  review = (id: number) => this.json(ReviewDetail, `/reviews/${id}`);
  decide = (request: Partial<VerdictRequest>) => this.json(VerdictResult, "/verdicts", post(request));
  withdraw = (id: number) => this.json(Review, `/reviews/${id}/withdraw`, { method: "POST" });
  startTrial = (id: number, testers: Partial<Testers> = {}) =>
    this.json(Review, `/reviews/${id}/trial`, post(testers, "PUT"));
  stopTrial = (id: number) => this.json(Review, `/reviews/${id}/trial`, DELETE);
  audit = (query: Partial<AuditQuery> = {}) => this.json(AuditPage, withQuery("/audit", query));
  health = (query: Partial<HealthQuery> = {}) =>
    this.json(HealthReport, withQuery("/health", query), { timeoutMs: TRANSFER_TIMEOUT_MS });
  usage = (query: Partial<UsageQuery> = {}) => this.json(UsageReport, withQuery("/usage", query));

  listViews = () => this.json(ViewList, "/views");
  saveView = (name: string, view: ViewRequest) => this.json(ViewList, at("views", name), post(view, "PUT"));
  previewView = (name: string, view: ViewRequest) => this.json(ViewPreview, `${at("views", name)}/preview`, post(view));
  removeView = (name: string) => this.json(ViewList, at("views", name), DELETE);
  share = (view: string) => this.json(NewShare, `${at("views", view)}/shares`, { method: "POST" });
  listShares = () => this.json(ShareList, "/shares");
  revokeShare = (id: number) => this.json(Share, `/shares/${id}`, DELETE);

  savings = (days?: number) => this.json(SavingsReport, withQuery("/savings", { days }));
  machines = (query: MachinesQuery = {}) => this.json(MachineList, withQuery("/machines", query));

  sendFeedback = (request: FeedbackRequest) => this.json(Feedback, "/feedback", post(request));
  feedback = (query: Partial<FeedbackQuery> = {}) => this.json(FeedbackList, withQuery("/feedback", query));
  markFeedbackDone = (id: string) => this.json(Feedback, `${at("feedback", id)}/done`, { method: "POST" });

  createToken = (request: TokenRequest) => this.json(NewToken, "/tokens", post(request));
  listTokens = () => this.json(TokenList, "/tokens");
  revokeToken = (name: string) => this.json(TokenInfo, at("tokens", name), DELETE);

  listTeams = () => this.json(TeamList, "/teams");
  team = (name: string) => this.json(Team, at("teams", name));
  createTeam = (name: string) => this.json(Team, at("teams", name), { method: "PUT" });
  deleteTeam = (name: string) => this.json(TeamList, at("teams", name), DELETE);
  addMember = (team: string, who: string, isMaintainer = false) =>
    this.json(Team, at("teams", team) + at("members", who), post({ isMaintainer }, "PUT"));
  removeMember = (team: string, who: string) => this.json(Team, at("teams", team) + at("members", who), DELETE);
  listScopes = () => this.json(ScopeList, "/scopes");
  scopeOf = (name: string) => this.json(RepositoryScope, `${at("records", name)}/scope`);
  setScope = (name: string, request: ScopeRequest) =>
    this.json(RepositoryScope, `${at("records", name)}/scope`, post(request, "PUT"));
  setOwnership = (name: string, request: OwnershipRequest) =>
    this.json(Ownership, `${at("records", name)}/owner`, post(request, "PUT"));

  listAccounts = () => this.json(AccountList, "/accounts");
  belongings = (who: string) => this.json(Belongings, at("accounts", who));
  offboard = (who: string, request: OffboardRequest = {}) =>
    this.json(Offboarded, `${at("accounts", who)}/offboard`, post(request));
  readmit = (who: string) => this.json(Account, `${at("accounts", who)}/readmit`, { method: "POST" });

  backupPage = (part: Part, after?: string) => this.json(BackupPage, withQuery(`/backup/${part}`, { after }));
  backupSnapshot = (id: string) => this.bytes(`/backup/snapshots/${id}`);
  missing = (snapshots: string[]) => this.json(SnapshotIds, "/backup/missing", post({ snapshots }));
  stage = (id: string, part: Part, request: StageRequest) => this.send(`/restores/${id}/${part}`, post(request, "PUT"));
  restore = (id: string, request: RestoreRequest) =>
    this.json(RestoreResult, `/restores/${id}`, { ...post(request), timeoutMs: TRANSFER_TIMEOUT_MS });
}
