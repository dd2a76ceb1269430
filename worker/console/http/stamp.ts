import { html } from "hono/html";
import type { Flash } from "../../store/sessions.ts";
import { escapeHtml } from "../text/reveal.ts";
import type { PageContext } from "./session.ts";

declare module "hono" {
  interface ContextVariableMap {
    /** The form that was sent back to the page which is being drawn. */
    draft: Flash["draft"];
  }
}

/** The hidden field that holds the last entry of the audit log when a page was drawn. */
export const SEEN = "seen";

const FORM = "main form[method=post]";

/** Gives each form of a page its hidden field, and one that was sent back, all that was typed in it. */
export function stampForms(c: PageContext, seen: number): Response {
  const { path, values = {} } = c.var.draft ?? {};
  const here = new URL(c.req.url);
  let isDraft = false;
  let isKept = false;
  let select = "";

  /** The rewriter leaves entities as they are written. */
  const typed = (field: Element) => escapeHtml(values[field.getAttribute("name") ?? ""] ?? "");
  const toggle = (field: Element, name: string, isOn: boolean) =>
    isOn ? field.setAttribute(name, "") : field.removeAttribute(name);
  const refill = (fill: (field: Element) => unknown) => ({
    element: (field: Element) => void (isDraft && fill(field)),
  });

  return new HTMLRewriter()
    .on(FORM, {
      element(form) {
        const { pathname } = new URL(form.getAttribute("action") ?? "", here);
        isDraft = pathname === path;
        isKept ||= isDraft;
        if (isDraft || (c.req.method === "POST" && pathname === here.pathname)) form.setAttribute("data-unsaved", "");
        form.append(`<input type="hidden" name="${SEEN}" value="${seen}"/>`, { html: true });
      },
    })
    .on(
      `${FORM} input`,
      refill((input) => {
        const type = input.getAttribute("type");
        const value = input.getAttribute("value");
        if (type === "checkbox" || type === "radio")
          toggle(
            input,
            "checked",
            typed(input)
              .split("\n")
              .includes(value ?? "on"),
          );
        else if (type !== "hidden" && type !== "password") input.setAttribute("value", typed(input));
      }),
    )
    .on(
      `${FORM} textarea`,
      refill((area) => area.setInnerContent(typed(area), { html: true })),
    )
    .on(
      `${FORM} select`,
      refill((list) => (select = typed(list))),
    )
    .on(
      `${FORM} option`,
      refill((option) => toggle(option, "selected", option.getAttribute("value") === select)),
    )
    .on("main", {
      element: (main) =>
        main.onEndTag((end) => {
          const text = Object.entries(values)
            .map(([name, value]) => `${name}: ${value}`)
            .join("\n");
          if (isKept || !text) return;
          const box = html`<label class="field"><span>The form is gone. This is what you sent</span><textarea rows="4" readonly>${text}</textarea></label>`;
          end.before(String(box), { html: true });
        }),
    })
    .transform(c.res);
}
