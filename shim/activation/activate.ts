import { messageOf } from "../../shared/errors.ts";
import { splitDocument } from "../../shared/records/document.ts";
import type { Catalog } from "../catalog/catalog.ts";
import type { CatalogRecord } from "../catalog/source.ts";
import type { Choice } from "../session/marker.ts";
import { attributes, escapeText } from "../session/markup.ts";
import { choiceOf, type Turn } from "../session/turn.ts";
import { findReferences } from "./references.ts";
import { qualified, resolveReferences } from "./resolve.ts";

export interface Activation {
  /** For the model: bodies, and word of any that could not be loaded. */
  blocks: string[];
  loaded: Choice[];
  /** For the user. */
  failures: string[];
  /** The prompt without the references that named something. */
  prose: string;
  /** The names that were named now, or earlier and are still in view. They need no advertising. */
  covered: Set<string>;
}

const openingTagOf = ({ name, source, version, location }: CatalogRecord): string =>
  `<sluice-loaded ${attributes({ name, source: source.id, version, location })}>`;

async function render(record: CatalogRecord): Promise<string> {
  const { body } = splitDocument(await record.open());
  return `${openingTagOf(record)}\n${body}\n</sluice-loaded>`;
}

/** Loads what a prompt names with `$`, unless the model still sees it. */
export async function activate(prompt: string, catalog: Catalog, turn: Turn): Promise<Activation> {
  const references = findReferences(prompt);
  await catalog.revalidate(references);
  const { wanted, failures, prose } = resolveReferences(prompt, catalog, references);

  const blocks: string[] = [];
  const loaded: Choice[] = [];
  const rendered = await Promise.allSettled(wanted.map(({ record }) => render(record)));
  for (const [at, { reference, record, shadowed }] of wanted.entries()) {
    const result = rendered[at]!;
    if (shadowed) turn.warn(`$${record.name} is your own ${record.location}. The team's is ${qualified(shadowed)}.`);
    if (result.status === "rejected") {
      failures.push({ reference, reason: messageOf(result.reason) });
    } else if (record.kind === "prompt" || !turn.sees(result.value)) {
      // A Prompt is the requirements of one task, so each task gets it again.
      blocks.push(result.value);
      loaded.push(choiceOf(record, `named with ${reference.text}`));
    }
  }
  for (const { reference, reason } of failures) {
    blocks.push(
      `<sluice-not-loaded ${attributes({ reference: reference.text })}>${escapeText(reason)}</sluice-not-loaded>`,
    );
  }

  const isInView = (name: string) => {
    const record = catalog.get(name);
    return record !== undefined && turn.sees(openingTagOf(record));
  };
  return {
    blocks,
    loaded,
    prose,
    failures: failures.map(({ reference, reason }) => `${reference.text} was not loaded. ${reason}`),
    covered: new Set([...references.map(({ name }) => name), ...[...turn.history.loaded.keys()].filter(isInView)]),
  };
}
