import { TeamView } from "../../../../shared/api/views.ts";
import { type Draft, listOf, parse } from "../../http/input.ts";
import { href } from "../../paths.ts";
import { Checkbox, Field } from "../../ui/form.tsx";
import { ErrorNotice } from "../../ui/notice.tsx";
import { Card } from "../../ui/page.tsx";

export const viewFrom = (name: string, { tags, names, isDefault }: Draft["values"] = {}): TeamView =>
  parse(TeamView, { name, tags: listOf(tags), names: listOf(names), isDefault: Boolean(isDefault) });

const valuesOf = ({ tags, names, isDefault }: TeamView): Draft["values"] => ({
  tags: tags.join(", "),
  names: names.join("\n"),
  isDefault: isDefault ? "on" : undefined,
});

/** Edits a View, or without one, makes one. */
export const ViewEditor = ({ view, values = view && valuesOf(view), error }: Draft & { view?: TeamView }) => (
  <Card title={view ? "Edit" : "New View"}>
    <form class="stack padded" method="post" action={href(view ? ["views", view.name] : ["views"])}>
      <ErrorNotice error={error} />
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
        {view ? "Save" : "Create View"}
      </button>
    </form>
  </Card>
);
