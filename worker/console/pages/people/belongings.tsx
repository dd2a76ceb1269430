import type { Child } from "hono/jsx";
import type { Belongings, Handover } from "../../../../shared/api/accounts.ts";
import { plural } from "../../../../shared/text.ts";
import { type Draft, listOf } from "../../http/input.ts";
import { href } from "../../paths.ts";
import { Card } from "../../ui/page.tsx";
import { Badge, Time } from "../../ui/values.tsx";

interface Item {
  about: Child;
  /** The field and value that hand it over. What has none always ends. */
  field?: [name: keyof Handover, value: string | number];
}

const Expiry = ({ at }: { at: string | null }) => (
  <span class="quiet">
    {at ? (
      <>
        until <Time at={at} />
      </>
    ) : (
      "never expires"
    )}
  </span>
);

function groupsOf({ sessions, tokens, madeTokens, links, submissions }: Belongings): [string, Item[]][] {
  const token = ({ name, role, kind, expiresAt }: Belongings["tokens"][number]) => (
    <>
      <b>{name}</b> <Badge>{role}</Badge> {kind === "job" && <Badge>job</Badge>} <Expiry at={expiresAt} />
    </>
  );
  return [
    [
      plural(sessions.length, "session"),
      sessions.map(({ expiresAt, machine }) => ({
        about: (
          <>
            Signed in{" "}
            {machine ? (
              <>
                on <b>{machine}</b>
              </>
            ) : (
              "to the console"
            )}{" "}
            <Expiry at={expiresAt} />
          </>
        ),
      })),
    ],
    [`${plural(tokens.length, "token")} of their own`, tokens.map((one) => ({ about: token(one) }))],
    [
      `${plural(madeTokens.length, "token")} made for others`,
      madeTokens.map((one) => ({ about: token(one), field: ["tokens", one.name] })),
    ],
    [
      plural(links.length, "shared link"),
      links.map(({ id, view }) => ({
        about: (
          <>
            <b>Link {id}</b> to <a href={href(["views", view])}>{view}</a>
          </>
        ),
        field: ["links", id],
      })),
    ],
    [
      plural(submissions.length, "waiting submission"),
      submissions.map(({ id, name }) => ({
        about: (
          <>
            <a class="name" href={href(["reviews", id])}>
              {name}
            </a>{" "}
            <span class="quiet">#{id}</span>
          </>
        ),
        field: ["submissions", id],
      })),
    ],
  ];
}

function Fate({ field, values }: Pick<Item, "field"> & Pick<Draft, "values">) {
  if (!field) return <Badge tone="bad">ends</Badge>;
  const [name, value] = field;
  return (
    <label class="check nowrap">
      <input type="checkbox" name={name} value={value} checked={listOf(values?.[name]).includes(String(value))} />
      Hand over
    </label>
  );
}

/** All that someone has. With `choices`, it is part of the form that ends or hands over each. */
export const BelongingLists = ({ belongings, choices }: { belongings: Belongings; choices?: Draft["values"] }) => (
  <>
    {groupsOf(belongings)
      .filter(([, items]) => items.length > 0)
      .map(([title, items]) => (
        <Card title={title}>
          <ul class="rows">
            {items.map(({ about, field }) => (
              <li>
                <div class="line">{about}</div>
                {choices && <Fate field={field} values={choices} />}
              </li>
            ))}
          </ul>
        </Card>
      ))}
  </>
);

export const canHandOver = ({ madeTokens, links, submissions }: Belongings): boolean =>
  madeTokens.length + links.length + submissions.length > 0;
