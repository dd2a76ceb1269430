import { describeSent, FeedbackKind } from "../../../../shared/api/feedback.ts";
import type { Workspace } from "../../../catalog/workspace.ts";
import { ApiClient } from "../../../manage/client.ts";
import { sendFeedback } from "../../../manage/feedback.ts";

export async function giveFeedback({ team }: Workspace, [first = "", ...rest]: string[], command: string) {
  const kind = FeedbackKind.safeParse(first.toLowerCase()).data;
  if (!kind || rest.length === 0)
    return `Usage: ${command} feedback helpful|unhelpful NAME [NOTE], or ${command} feedback request [--team TEAM] NOTE`;
  if (!team) return "Feedback goes to your team's Worker. Run `sluice login URL` first.";

  const flag = rest.indexOf("--team");
  const typed =
    kind !== "request"
      ? { name: rest[0], words: rest.slice(1) }
      : flag < 0
        ? { words: rest }
        : { team: rest[flag + 1], words: rest.toSpliced(flag, 2) };
  return describeSent(await sendFeedback(new ApiClient(team.client.login), { kind, ...typed }));
}
