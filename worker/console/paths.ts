import type { Context } from "hono";

export const BASE = "/console";

export type Query = Record<string, string | number | null | undefined>;

/**
 * The address of a page. Each part is escaped, and a parameter without a value is left out.
 *
 * @example href(["records", "pdf", "diff"], { from: 1, to: undefined }) // "/console/records/pdf/diff?from=1"
 */
export function href(parts: (string | number)[] = [], query: Query = {}): string {
  const given = Object.entries(query).flatMap(([key, value]) => (value ? [[key, String(value)]] : []));
  const path = [BASE, ...parts.map(encodeURIComponent)].join("/");
  return given.length > 0 ? `${path}?${new URLSearchParams(given)}` : path;
}

export const recordHref = (name: string, page?: string, query?: Query): string =>
  href(page ? ["records", name, page] : ["records", name], query);

/** Where to go after signing in. Anything but a page of the console gives its first page. */
export const landingOf = (next = ""): string => (/^\/console(?:[/?][!-~]*)?$/.test(next) ? next : BASE);

/** The page that a form was sent from. */
export function senderOf(c: Context): string {
  const page = URL.parse(c.req.header("Referer") ?? "");
  return landingOf(page?.origin === new URL(c.req.url).origin ? page.pathname + page.search : "");
}
