import { z } from 'zod';

/** An object's id in a path. */
export const idParameter = z.preprocess(
  (value) => (typeof value === 'string' && /^\d+$/.test(value) ? Number(value) : value),
  z.int('expected a whole number').positive(),
);

/** A time in a response. */
export const timestamp = z.iso.datetime();

/** A time in a request, with any offset. */
export const timeInput = z.iso
  .datetime({ offset: true, error: 'expected an ISO 8601 time with a zone, such as 2030-01-31T12:00:00Z' })
  .transform((text) => new Date(text));

/** Text that someone typed: trimmed, and not empty. */
export function text(maxLength: number): z.ZodString {
  return z.string().trim().min(1, 'must not be empty').max(maxLength);
}

export function isoOrNull(time: Date | null): string | null {
  return time?.toISOString() ?? null;
}
