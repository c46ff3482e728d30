import { DAY_MS, later } from '../../platform/core/clock.ts';

/** A calendar day in UTC, as `YYYY-MM-DD`. */
export function dayOf(time: Date): string {
  return time.toISOString().slice(0, 10);
}

export function addDays(day: string, days: number): string {
  return dayOf(later(new Date(day), days * DAY_MS));
}

export function firstOfMonth(day: string): string {
  return `${day.slice(0, 7)}-01`;
}

export function lastOfMonth(day: string): string {
  return addDays(firstOfMonth(addDays(firstOfMonth(day), 31)), -1);
}

/** For people to read. */
export function minuteOf(time: Date): string {
  return `${dayOf(time)} at ${time.toISOString().slice(11, 16)} UTC`;
}
