// A start needs few of the schemas, patterns, tables and built-in modules that its files define at their top.
import { parse } from "acorn";
import { ancestor } from "acorn-walk";

const COSTLY = /^(?:Call|New|Class|Object|Array|Member|TaggedTemplate)Expression$|^Identifier$/;
const LONG_TEXT = 10_000;
/** esbuild's wrappers of a module that is imported late, and of one in CommonJS. */
const WRAPPERS = ["__esm", "__commonJS"];

const isLongText = ({ value }) => typeof value === "string" && value.length > LONG_TEXT;
const isCostly = (node) =>
  (COSTLY.test(node.type) && !WRAPPERS.includes(node.callee?.name)) || node.regex !== undefined || isLongText(node);

/** The `[name, value]` nodes of a top-level statement. In a wrapped module they are assignments. */
function definitionsIn({ declarations = [] }) {
  return declarations.flatMap(({ id, init }) => {
    if (init?.callee?.name !== "__esm") return init ? [[id, init]] : [];
    const statements = init.arguments[0].properties[0].value.body.body;
    return statements.flatMap(({ expression: one }) => (one?.operator === "=" ? [[one.left, one.right]] : []));
  });
}

/**
 * Rewrites a bundle, as esbuild prints it unminified, so that each costly top-level constant is made at its first use.
 * That holds for all of ours, which have no side effects, and for those that a package marks as pure.
 * A long text leaves the code, which is read and cached whole: `setAside` takes it, and gives an expression for it.
 *
 * @example withLazyConstants("// a.ts\nvar A = f(); g(A)") // "// a.ts\nvar A$ = () => A = f(); g((A ?? A$()))…"
 */
export function withLazyConstants(code, setAside) {
  const comments = [];
  const program = parse(code, { ecmaVersion: "latest", onComment: comments });
  const files = comments.filter(({ type, start }) => type === "Line" && code[start - 1] !== " ");
  const isOurs = ({ start }) => /^ (?!node_modules).*\.ts$/.test(files.findLast((one) => one.start < start)?.value);
  const isPure = ({ start, regex }) => regex !== undefined || code.endsWith("/* @__PURE__ */ ", start);
  const definitions = program.body
    .flatMap(definitionsIn)
    .filter(([id, value]) => id.type === "Identifier" && isCostly(value) && (isPure(value) || isOurs(id)));

  const lazy = new Map(definitions.map(([id]) => [id.name, id]));
  const uses = [];
  ancestor(program, {
    // A name that is assigned again, or that an inner scope has too, is left as it is.
    VariablePattern(id, _, [, statement, ...inner]) {
      const isBareDeclaration = inner.length === 2 && statement.declarations && !inner[0].init;
      if (lazy.get(id.name) !== id && !isBareDeclaration) lazy.delete(id.name);
    },
    Identifier(id, _, ancestors) {
      const { type, shorthand, left } = ancestors.at(-2);
      if (type === "UpdateExpression" || (/^For(?:In|Of)/.test(type) && left === id)) lazy.delete(id.name);
      else uses.push([id, shorthand]);
    },
  });

  const edits = [
    ...[...lazy.values()].map((id) => [id, `${id.name}$ = () => ${id.name}`]),
    ...definitions
      .filter(([id, text]) => lazy.get(id.name) === id && isLongText(text))
      .map(([, text]) => [text, setAside(text.value)]),
    ...uses
      .filter(([{ name }]) => lazy.has(name))
      .map(([id, isShorthand]) => [id, `${isShorthand ? `${id.name}: ` : ""}(${id.name} ?? ${id.name}$())`]),
  ].sort(([a], [b]) => a.start - b.start);
  const pieces = edits.map(([{ start }, text], at) => code.slice(edits[at - 1]?.[0].end, start) + text);
  const declarations = [...lazy.keys()].map((name) => `var ${name}, ${name}$;\n`);
  return [...pieces, code.slice(edits.at(-1)?.[0].end), "\n", ...declarations].join("");
}
