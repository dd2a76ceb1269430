import { TeamView } from "../../../../shared/api/views.ts";
import { sha256 } from "../../../../shared/digest.ts";
import { type Draft, listOf, parse } from "../../http/input.ts";
import { href } from "../../paths.ts";
import { Checkbox, Field } from "../../ui/form.tsx";
import { ErrorNotice, Notice } from "../../ui/notice.tsx";
import { Card } from "../../ui/page.tsx";

export interface ViewDraft extends Draft {
  /** What its links would serve. The form is taken when it comes back with the terms that this was about. */
  warning?: { text: string; digest: string };
}

export const termsDigest = ({ tags, names }: TeamView): string => sha256(JSON.stringify([tags, names]));

export const viewFrom = (name: string, { tags, names, isDefault }: Draft["values"] = {}): TeamView =>
  parse(TeamView, { name, tags: listOf(tags), names: listOf(names), isDefault: Boolean(isDefault) });

const valuesOf = ({ tags, names, isDefault }: TeamView): Draft["values"] => ({
  tags: tags.join(", "),
  names: names.join("\n"),
  isDefault: isDefault ? "on" : undefined,
});

/** Edits a View, or without one, makes one. */
export const ViewEditor = ({
  view,
  values = view && valuesOf(view),
  error,
  warning,
}: ViewDraft & { view?: TeamView }) => (
  <Card title={view ? "Edit" : "New View"}>
    <form class="stack padded" method="post" action={href(view ? ["views", view.name] : ["views"])}>
      <ErrorNotice error={error} />
      {warning && <Notice tone="warn">Not saved yet. {warning.text}</Notice>}
      {warning && <input type="hidden" name="shown" value={warning.digest} />}
      {!view && (
        <Field label="Name">
          <input name="name" value={values?.name} placeholder="backend" autocomplete="off" required />
        </Field>
      )}
      <Field label="Tags" hint="A record with any of these is in the View.">
        <input name="tags" value={values?.tags} placeholder="api, database" autocomplete="off" />
      </Field>
      <Field label="Record names" hint="So is each of these, one a line. A * stands for anything.">
        <textarea name="names" rows={4} placeholder="postgres-*">
          {values?.names}
        </textarea>
      </Field>
      <Checkbox name="isDefault" checked={Boolean(values?.isDefault)}>
        The default, for everyone who chooses none
      </Checkbox>
      <button type="submit" class="primary">
        {warning ? "Save and share" : view ? "Save" : "Create View"}
      </button>
    </form>
  </Card>
);
