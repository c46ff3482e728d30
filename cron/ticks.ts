import { CronExpressionParser } from 'cron-parser';

/** The first tick later than `after`. node-cron can tell that only for the system's own time. */
export function nextTick(schedule: string, after: Date): Date {
  return CronExpressionParser.parse(schedule, { currentDate: after, tz: 'UTC' }).next().toDate();
}
