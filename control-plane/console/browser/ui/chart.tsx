import type { VNode } from 'preact';
import type { Tone } from './states.tsx';

export interface Point {
  label: string;
  value: number;
}

/** Bars over time, oldest first. */
export function Chart({ label, points, tone = 'info' }: { label: string; points: Point[]; tone?: Tone }): VNode {
  const peak = points.reduce((best, point) => (point.value > best.value ? point : best), { label: '', value: 0 });
  const total = points.reduce((sum, { value }) => sum + value, 0);
  const summary = total ? `${total.toLocaleString()} in all, most on ${peak.label}` : 'none in this period';
  return (
    <div class={`chart ${tone}`} role="img" aria-label={`${label}: ${summary}`}>
      <div class="axis">{total ? peak.value.toLocaleString() : 'None in this period'}</div>
      <div class="bars">
        {points.map(({ label: when, value }) => (
          <div title={`${when}: ${value.toLocaleString()}`}>
            {value > 0 && <div style={{ height: `${(100 * value) / peak.value}%` }} />}
          </div>
        ))}
      </div>
      <div class="axis">
        <span>{points[0]?.label}</span>
        <span>{points.at(-1)?.label}</span>
      </div>
    </div>
  );
}
