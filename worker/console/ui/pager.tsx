import { useRequestContext } from "hono/jsx-renderer";
import { Ordinal } from "../http/input.ts";
import { count } from "./values.tsx";

export const PAGE_SIZE = 50;
export const PageNumber = Ordinal.default(1);

export const offsetOf = (page: number): number => (page - 1) * PAGE_SIZE;

/** A page past the end stands for the last. */
export const nearestPage = (page: number, total: number): number =>
  Math.min(page, Math.max(1, Math.ceil(total / PAGE_SIZE)));

export function pageOf<T>(items: T[], page: number): T[] {
  const offset = offsetOf(nearestPage(page, items.length));
  return items.slice(offset, offset + PAGE_SIZE);
}

/** The address of the page that is being drawn, with one parameter changed. */
export function hrefWith(param: string, value?: string | number): string {
  const { pathname, searchParams } = new URL(useRequestContext().req.url);
  if (value) searchParams.set(param, String(value));
  else searchParams.delete(param);
  return searchParams.size > 0 ? `${pathname}?${searchParams}` : pathname;
}

const Step = ({ param, value, children }: { param: string; value?: number; children: string }) => (
  <a class="button small" href={hrefWith(param, value)}>
    {children}
  </a>
);

export function Pager({ page: asked, total }: { page: number; total: number }) {
  const [page, pages] = [nearestPage(asked, total), nearestPage(Infinity, total)];
  if (pages === 1) return null;
  return (
    <nav class="pager" aria-label="Pages">
      <span>
        Page {count(page)} of {count(pages)}
      </span>
      {page > 1 && (
        <Step param="page" value={page - 1}>
          Previous
        </Step>
      )}
      {page < pages && (
        <Step param="page" value={page + 1}>
          Next
        </Step>
      )}
    </nav>
  );
}

/** For a log, newest first, where page numbers would shift as it grows. `last` is the id that the next page is before. */
export function LogPager({ more, last }: { more: boolean; last?: number }) {
  const isFirst = !useRequestContext().req.query("before");
  if (isFirst && !more) return null;
  return (
    <nav class="pager" aria-label="Pages">
      {!isFirst && <Step param="before">Newest</Step>}
      {more && (
        <Step param="before" value={last}>
          Older
        </Step>
      )}
    </nav>
  );
}
