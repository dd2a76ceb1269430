import type { PropsWithChildren } from "hono/jsx";
import { REASON_CHARS } from "../../../../shared/api/governance.ts";
import { Field } from "../../ui/form.tsx";

/** Enter on a checkbox presses a form's first button, so that is one which does nothing outside a dialog. */
export const VerdictFields = ({
  reason,
  suffix = "",
  approve = "Approve",
  children,
}: PropsWithChildren<{ reason?: string; suffix?: string; approve?: string }>) => (
  <div class="stack padded">
    <Field label="Reason" hint="Optional. The author sees it, and the audit log keeps it.">
      <textarea name="reason" rows={2} maxlength={REASON_CHARS}>
        {reason}
      </textarea>
    </Field>
    {children}
    <div class="actions">
      <button type="submit" formmethod="dialog" hidden />
      <button type="submit" class="primary" name="verdict" value="approve">
        {approve}
        {suffix}
      </button>
      <button type="submit" class="danger" name="verdict" value="reject">
        Reject{suffix}
      </button>
    </div>
  </div>
);
