import type { AutocompleteItem, AutocompleteProvider } from "@earendil-works/pi-tui";
import type { Session } from "./session.ts";

export interface Completer {
  trigger: string;
  /** What could replace `prefix`, which is the end of `before`. Nothing leaves the text to the host. */
  suggest(before: string): Promise<{ prefix: string; items: AutocompleteItem[] } | undefined>;
  onAccept(value: string): void;
}

/** Stacks a completer on the editor's own, which keeps every ability that it has. */
export function addCompleter({ ctx }: Session, { trigger, suggest, onAccept }: Completer): void {
  ctx.ui.addAutocompleteProvider((host) => {
    const orHost =
      (method: string) =>
      async (lines: string[], line: number, column: number, ...rest: unknown[]) => {
        const before = [...lines.slice(0, line), lines[line]?.slice(0, column)].join("\n");
        const ours = await suggest(before).catch(() => undefined);
        return ours?.items.length
          ? ours
          : (Reflect.get(host, method)?.call(host, lines, line, column, ...rest) ?? null);
      };
    const overrides: Partial<AutocompleteProvider> & Record<string, unknown> = {
      triggerCharacters: [...(host.triggerCharacters ?? []), trigger],
      getSuggestions: orHost("getSuggestions"),
      // What OMP calls on Tab.
      getForceFileSuggestions: "getForceFileSuggestions" in host ? orHost("getForceFileSuggestions") : undefined,
      applyCompletion(lines, line, column, item, prefix) {
        if (!prefix.startsWith(trigger) || !item.value.startsWith(trigger))
          return host.applyCompletion(lines, line, column, item, prefix);
        onAccept(item.value);
        const text = lines[line] ?? "";
        const start = text.slice(0, text.lastIndexOf(trigger, column - 1));
        const head = `${start}${/\w$/.test(start) ? " " : ""}${item.value} `;
        return {
          lines: lines.with(line, head + text.slice(column).replace(/^ /, "")),
          cursorLine: line,
          cursorCol: head.length,
        };
      },
    };
    return new Proxy(host, {
      get(_, key: string) {
        const value = overrides[key] ?? Reflect.get(host, key);
        return typeof value === "function" ? value.bind(host) : value;
      },
    });
  });
}
