import { gitHub, workflowUsing } from '../cli/premigration/github.ts';
import { check, times } from '../cli/premigration/stand-in.ts';
import { atMost, figure } from './harness/figures.ts';
import { timed } from './harness/rounds.ts';

const REPOSITORIES = 200;
const REQUEST_MS = 50;

export default async function* () {
  const workflows = { 'ci.yml': workflowUsing(times(10, (index) => `maker/action-${index}@v1`)) };
  const repositories = Object.fromEntries(times(REPOSITORIES, (index) => [`app-${index}`, { hooks: 3, workflows }]));
  const server = await gitHub({ repositories }, { delayMs: REQUEST_MS });
  const { wallMs, cpuMs } = await timed(async () => {
    const { found } = await check(server, 'github', 'acme');
    if (found.length !== 2 * REPOSITORIES) throw new Error(`Expected two findings a repository, got ${found.length}`);
  });
  server.close();
  const { requests, load } = server;
  const detail = `wall ${wallMs.toFixed(0)} ms, CPU ${cpuMs.toFixed(0)} ms; ${requests.length} requests, ${load.peak} at a time`;
  const measure = `Pre-migration check of ${REPOSITORIES} repositories over the sum of its request times`;
  yield figure(measure, wallMs / (requests.length * REQUEST_MS), { target: atMost(0.5), detail });
}
