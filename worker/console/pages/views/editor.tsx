import { TeamView, typedTerms } from "../../../../shared/api/views.ts";
import { type Draft, listOf, parse } from "../../http/input.ts";
import { href } from "../../paths.ts";
import { Checkbox, Field } from "../../ui/form.tsx";
import { ErrorNotice, Notice } from "../../ui/notice.tsx";
import { Card } from "../../ui/page.tsx";

export interface ViewDraft extends Draft {
  /** What saving would do. The form is taken when it comes back with the digest of this. */
  warning?: { lines: string[]; digest: string; isShared: boolean };
}

export const viewFrom = (name: string, { tags, names, isDefault }: Draft["values"] = {}): TeamView =>
  parse(TeamView, { name, tags: listOf(tags), names: listOf(names), isDefault: Boolean(isDefault) });

const valuesOf = (view: TeamView): Draft["values"] => ({
  tags: typedTerms(view).tags.join(", "),
  names: typedTerms(view).names.join("\n"),
  isDefault: view.isDefault ? "on" : undefined,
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
      {warning && (
        <Notice tone="warn">
          <b>Not saved yet.</b>
          {warning.lines.map((line) => (
            <p>{line}</p>
          ))}
        </Notice>
      )}
      {warning && <input type="hidden" name="shown" value={warning.digest} />}
      {!view && (
        <Field label="Name">
          <input name="name" value={values?.name} placeholder="backend" autocomplete="off" required />
        </Field>
      )}
      <Field label="Tags" hint="A record with any of these is in the View.">
        <input name="tags" value={values?.tags} placeholder="api, database" autocomplete="off" />
      </Field>
      <Field
        label="Record names"
        hint="So is each of these, one a line. A * stands for anything, and ! before a name or tag leaves it out."
      >
        <textarea name="names" rows={4} placeholder="postgres-*">
          {values?.names}
        </textarea>
      </Field>
      <Checkbox name="isDefault" checked={Boolean(values?.isDefault)}>
        The default, for everyone who chooses none
      </Checkbox>
      <button type="submit" class="primary">
        {warning ? (warning.isShared ? "Save and share" : "Save anyway") : view ? "Save" : "Create View"}
      </button>
    </form>
  </Card>
);
