import { z } from 'zod';

export const overviewQuery = z.object({
  days: z.coerce.number('expected a number').int().min(1).max(90).default(30).describe('Today is the last of them'),
});

const series = z.array(z.object({ date: z.iso.date(), count: z.int() })).describe('Every day in UTC, the oldest first');

export const overviewSchema = z.object({
  days: z.int(),
  blocked_pushes: series,
  registry_requests: series,
  failed_deliveries: series,
  open_findings: z
    .object({ reachable: z.int(), unknown: z.int(), unreachable: z.int() })
    .describe('Of dependencies and images, the scanners that have verdicts'),
  pending_exception_requests: z.int(),
});
