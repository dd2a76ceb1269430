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

/** Stacked bars by day. The labels are HTML around the SVG, so that they keep their size at any width. */
export function DailyChart({ days, uses }: { days: Day[]; uses: Use[] }) {
  const top = ceilingOf(Math.max(...days.map((day) => sumOf(day, uses))));
  const scaled = (value: number) => Number(((value / top) * HEIGHT).toFixed(2));
  const label = `${uses.map((use) => USE_LABELS[use]).join(" and ")}, by day`;
  return (
    <div class="chart">
      <div class="y-axis" aria-hidden="true">
        {[top, top / 2, 0].map((tick) => (
          <span>{count(tick)}</span>
        ))}
      </div>
      <svg viewBox={`0 0 ${days.length} ${HEIGHT}`} preserveAspectRatio="none" role="img" aria-label={label}>
        <path d={[0, HEIGHT / 2, HEIGHT].map((y) => `M0 ${y}H${days.length}`).join("")} />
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
      </svg>
      <div class="x-axis" aria-hidden="true">
        <span>{dateOf(days[0]!.day)}</span>
        <span>Today</span>
      </div>
    </div>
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
