import type { PropsWithChildren } from "hono/jsx";
import { recordHref } from "../paths.ts";
import { reveal } from "../text/reveal.ts";

export type Tone = "good" | "warn" | "bad" | "plain";

const numbers = new Intl.NumberFormat("en-US");
const dates = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });
const spans = new Intl.RelativeTimeFormat("en-US");
const MINUTES_IN = { day: 1440, hour: 60, minute: 1 } as const;
const RELATIVE_DAYS = 14;

export const count = (value: number): string => numbers.format(value);
export const dateOf = (time: string): string => dates.format(new Date(time));
export const exactly = (time: string): string => time.slice(0, 19).replace("T", " ");

function roughly(time: string): string {
  const minutes = (Date.parse(time) - Date.now()) / 60_000;
  if (Math.abs(minutes) >= RELATIVE_DAYS * MINUTES_IN.day) return dateOf(time);
  const unit = (["day", "hour", "minute"] as const).find((one) => Math.abs(minutes) >= MINUTES_IN[one]);
  return unit ? spans.format(Math.round(minutes / MINUTES_IN[unit]), unit) : "just now";
}

export const Time = ({ at }: { at: string }) => (
  <time datetime={at} title={`${exactly(at)} UTC`}>
    {roughly(at)}
  </time>
);

export const Badge = ({ tone = "plain", children }: PropsWithChildren<{ tone?: Tone }>) => (
  <span class={`badge ${tone}`}>{children}</span>
);

/** What a person typed, with its line breaks. */
export const Lines = ({ text }: { text: string }) => <span class="lines">{reveal(text.replaceAll("\r\n", "\n"))}</span>;

export const RecordLink = ({ name, page }: { name: string; page?: string }) => (
  <a class="name" href={recordHref(name, page)}>
    {name}
  </a>
);

/** Text to paste elsewhere. The script shows the button where the browser lets it copy. */
export const Command = ({ label, children }: { label?: string; children: string }) => (
  <figure class="command">
    {label && <figcaption>{label}</figcaption>}
    <div>
      <code>{children}</code>
      <button type="button" class="small" aria-live="polite" data-copy hidden>
        Copy
      </button>
    </div>
  </figure>
);
