import { z } from 'zod';
import { notFound, Problem } from '../http/problems.ts';
import { defineRoute } from '../http/route.ts';
import { cronJobs } from '../tables.ts';
import { queueSizes } from './queue.ts';
import { listScheduledJobs, presentScheduledJob, scheduledJobSchema } from './scheduled.ts';

const queueSchema = z.object({ kind: z.string(), waiting: z.int(), running: z.int(), failed: z.int() });

export const listJobs = defineRoute({
  method: 'get',
  path: '/operator/jobs',
  summary: 'List the scheduled jobs and the size of each queue',
  access: 'operator',
  scope: '*',
  responses: { 200: z.object({ jobs: z.array(scheduledJobSchema), queues: z.array(queueSchema) }) },
  async handle(_call, services) {
    return { status: 200, body: { jobs: await listScheduledJobs(services), queues: await queueSizes(services) } };
  },
});

export const requestRun = defineRoute({
  method: 'post',
  path: '/operator/jobs/{name}/run',
  summary: 'Run a scheduled job now',
  description: 'The scheduler starts it within five seconds. Its result appears in the list.',
  access: 'operator',
  scope: '*',
  params: z.object({ name: z.string().max(64) }),
  responses: { 202: scheduledJobSchema },
  problems: ['not-found', 'conflict'],
  handle: ({ params: { name }, audit }, { db, clock }) =>
    db.transaction(async () => {
      const now = clock.now();
      const row = await db.of(cronJobs).lock({ name });
      if (!row) throw notFound('job');
      const job = presentScheduledJob({ ...row, next_run_at: now }, now);
      if (job.running) throw new Problem('conflict', 'The job is running now.');
      await db.of(cronJobs).update({ name }, { next_run_at: now });
      await audit('job.requested', { name });
      return { status: 202 as const, body: job };
    }),
});
