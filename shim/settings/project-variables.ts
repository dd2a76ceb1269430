import { join } from "node:path";
import { parseEnv } from "node:util";
import { sha256 } from "../../shared/digest.ts";
import { readText, statOf, tryOr } from "../lib/files.ts";
import { type Ask, isAllowed, WAITS_FOR_CONSENT } from "./consent.ts";
import type { Layer } from "./layer.ts";
import { type Invocation, projectRootOf } from "./places.ts";

const FILES = ["", ".development", ".production", ".test"].flatMap((mode) => [`.env${mode}`, `.env${mode}.local`]);
const OURS =
  /^(?:(?:SLUICE|CONTEXT_BROKER|MY_PI_CONTEXT|PI_CODEBASE)_\w+|PI_CODING_AGENT_DIR|PI_CONFIG_DIR|XDG_CONFIG_HOME|NOTION_API_BASE_URL)$/;
/** Consent is kept there. */
const NEVER = "SLUICE_HOME";

interface Variable {
  file: string;
  name: string;
  value: string;
}

function variablesIn(file: string): Variable[] {
  if (!statOf(file)?.isFile()) return [];
  return Object.entries(tryOr(() => parseEnv(readText(file)), {} as NodeJS.Dict<string>))
    .map(([name, value = ""]) => ({ file, name: name.replace(/^OMP_/, "PI_"), value }))
    .filter(({ name }) => OURS.test(name));
}

const variablesOf = (invocation: Invocation): Variable[] =>
  projectRootOf(invocation) ? FILES.flatMap((name) => variablesIn(join(invocation.cwd, name))) : [];

const askOf = ({ name, value }: Variable): Ask => ({
  key: "variable",
  value: `${name}=${name.endsWith("TOKEN") ? `(hidden, ${sha256(value).slice(0, 8)})` : value}`,
});

/** What the project's `.env` files would set on OMP, and the user has yet to allow. */
export const variableAsksOf = (invocation: Invocation): Ask[] =>
  variablesOf(invocation)
    .filter(({ name }) => name !== NEVER)
    .map(askOf)
    .filter((ask) => !isAllowed(invocation, ask));

/**
 * The invocation without the variables that came from the project. The user's shell may have had the same one,
 * which nothing tells, so each file also gives a layer that counts as unreadable.
 */
export function withoutProjectVariables(given: Invocation): { invocation: Invocation; layers: Layer[] } {
  const without = (variables: Variable[]): Invocation => {
    const kept = Object.entries(given.env).filter(([name]) => !variables.some((one) => one.name === name));
    return variables.length > 0 ? { ...given, env: Object.fromEntries(kept) } : given;
  };
  // The host expands `$NAME` and escapes, so such a value may have become anything.
  const loaded = (given.host === "omp" ? variablesOf(given) : []).filter(
    ({ name, value }) => given.env[name] && (given.env[name] === value || /[$\\]/.test(value)),
  );
  const withheld = loaded.filter((one) => one.name === NEVER || !isAllowed(without(loaded), askOf(one)));
  const layers = [...Map.groupBy(withheld, ({ file }) => file)].map(([file, variables]) => {
    const names = variables.map(({ name }) => name);
    const fault = names.includes(NEVER)
      ? `${file} sets ${NEVER}, which no project may, even with \`sluice allow\`. Take it out.`
      : `${file} sets ${names.join(" and ")}, ${WAITS_FOR_CONSENT}`;
    return { origin: file, base: given.cwd, values: {}, problems: [fault], fault };
  });
  return { invocation: without(withheld), layers };
}
