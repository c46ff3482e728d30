import { createTask, parse } from 'node-cron';
import { DAY_MS, HOUR_MS, MINUTE_MS } from '../control-plane/platform/core/clock.ts';

/** The longest wait for a 29 February. */
const MAX_DAYS_AHEAD = 8 * 366;

/** The first tick later than `after`. node-cron can tell that only for the system's own time. */
export function nextTick(schedule: string, after: Date): Date {
  const { hour: hours, minute: minutes } = parse(schedule);
  const timesOfDay = hours.flatMap((hour) => minutes.map((minute) => hour * HOUR_MS + minute * MINUTE_MS));
  timesOfDay.sort((a, b) => a - b);
  const task = createTask(schedule, () => {}, { timezone: 'UTC' });
  try {
    const today = Math.floor(after.getTime() / DAY_MS);
    for (let day = today; day <= today + MAX_DAYS_AHEAD; day++) {
      const tick = timesOfDay.map((time) => new Date(day * DAY_MS + time)).find((time) => time > after);
      if (tick && task.match(tick)) return tick;
    }
    throw new Error(`the schedule "${schedule}" never comes`);
  } finally {
    void task.destroy();
  }
}
