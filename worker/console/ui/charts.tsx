import type { PropsWithChildren } from "hono/jsx";
import type { UsageReport, Use } from "../../../shared/api/usage.ts";
import { count, dateOf } from "./values.tsx";

type Day = UsageReport["days"][number];

const HEIGHT = 100;
const BAR_WIDTH = 0.72;

export const USE_LABELS: Record<Use, string> = { offered: "Offered", loaded: "Loaded", named: "Named with $" };

/** The top of an axis: a round number whose half is whole too. */
function ceilingOf(most: number): number {
  const unit = 10 ** Math.max(0, Math.floor(Math.log10(most || 1)) - 1);
  return [2, 4, 6, 8, 10, 12, 16, 20, 30, 40, 50, 60, 80, 100].find((step) => step * unit >= most)! * unit;
}

const sumOf = (day: Day, uses: Use[]): number => uses.reduce((sum, use) => sum + day[use], 0);

type FrameProps = PropsWithChildren<{ ticks: string[]; days: { day: string }[]; label: string }>;

/** The axes of a chart by day. The labels are HTML around the SVG, so that they keep their size at any width. */
const Frame = ({ ticks, days, label, children }: FrameProps) => (
  <div class="chart">
    <div class="y-axis" aria-hidden="true">
      {ticks.map((tick) => (
        <span>{tick}</span>
      ))}
    </div>
    <svg viewBox={`0 0 ${days.length} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={label}>
      <path d={[0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${days.length}`).join("")} />
      {children}
    </svg>
    <div class="x-axis" aria-hidden="true">
      <span>{dateOf(days[0]!.day)}</span>
      <span>Today</span>
    </div>
  </div>
);

/** Stacked bars by day. */
export function DailyChart({ days, uses }: { days: Day[]; uses: Use[] }) {
  const top = ceilingOf(Math.max(...days.map((day) => sumOf(day, uses))));
  const scaled = (value: number) => Number(((value / top) * HEIGHT).toFixed(2));
  const label = `${uses.map((use) => USE_LABELS[use]).join(" and ")}, by day`;
  return (
    <Frame ticks={[top, top / 2, 0].map(count)} days={days} label={label}>
      {days.map((day, x) => (
        <g>
          <title>{`${dateOf(day.day)}: ${uses.map((use) => `${count(day[use])} ${use}`).join(", ")}`}</title>
          <rect class="column" x={x} width="1" height={HEIGHT} />
          {uses.map((use, at) => (
            <rect
              class={use}
              x={x + (1 - BAR_WIDTH) / 2}
              y={HEIGHT - scaled(sumOf(day, uses.slice(0, at + 1)))}
              width={BAR_WIDTH}
              height={scaled(day[use])}
            />
          ))}
        </g>
      ))}
    </Frame>
  );
}

export const Legend = ({ uses }: { uses: Use[] }) => (
  <>
    {uses.map((use) => (
      <span class={`legend ${use}`}>{USE_LABELS[use]}</span>
    ))}
  </>
);

/** A score from 0 to 1. */
export const Score = ({ value }: { value: number }) => (
  <span class="score">
    <svg viewBox="0 0 100 1" preserveAspectRatio="none" aria-hidden="true">
      <rect width={Math.round(value * 100)} height="1" />
    </svg>
    {value.toFixed(2)}
  </span>
);

const brief = new Intl.NumberFormat("en-US", { notation: "compact", maximumFractionDigits: 1 });

/** Bars by day that go down from zero where a value is negative. */
export function BalanceChart({ days, unit }: { days: { day: string; value: number }[]; unit: string }) {
  const top = ceilingOf(Math.max(...days.map(({ value }) => Math.abs(value))));
  const bottom = days.some(({ value }) => value < 0) ? -top : 0;
  const scaled = (value: number) => Number(((value / (top - bottom)) * HEIGHT).toFixed(2));
  return (
    <Frame ticks={[top, (top + bottom) / 2, bottom].map(brief.format)} days={days} label={`${unit}, by day`}>
      {days.map(({ day, value }, x) => (
        <g>
          <title>{`${dateOf(day)}: ${count(value)} ${unit}`}</title>
          <rect class="column" x={x} width="1" height={HEIGHT} />
          <rect
            class={value < 0 ? "named" : "loaded"}
            x={x + (1 - BAR_WIDTH) / 2}
            y={scaled(top - Math.max(value, 0))}
            width={BAR_WIDTH}
            height={scaled(Math.abs(value))}
          />
        </g>
      ))}
    </Frame>
  );
}
