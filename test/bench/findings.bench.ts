import { monitorEventLoopDelay } from 'node:perf_hooks';
import { setTimeout as sleep } from 'node:timers/promises';
import { sarif, shopOn } from '../control-plane/code-security/findings/support.ts';
import { startGitea } from '../support/gitea.ts';
import { startSite } from '../support/site.ts';
import { atMost, figure } from './harness/figures.ts';
import { interleave, percentile } from './harness/rounds.ts';

const PROBE_PAUSE_MS = 25;

const reportOf = (count) =>
  Buffer.from(JSON.stringify(sarif(Array.from({ length: count }, (_, at) => [`rule-${at % 200}`, at + 1]))));

export default async function* () {
  const gitea = await startGitea();
  const site = await startSite(gitea);
  try {
    const shop = await shopOn(site);
    const reader = await site.asOrg(shop.org);
    const waits = [];
    let submissions = 0;

    /** Each goes to a ref of its own, so that every finding is new. */
    const submitting =
      (count, body = reportOf(count)) =>
      async () => {
        const path = `${shop.base('sast')}/scans?repo=shop&ref=run-${++submissions}&commit=${shop.tip}`;
        let answer;
        const submitted = shop.api('POST', path, body).then((given) => (answer = given));
        while (!answer) {
          const start = performance.now();
          const { status } = await reader('GET', `${shop.base('deps')}/findings`);
          if (status !== 200) throw new Error(`The API answered ${status} during a submission`);
          waits.push(performance.now() - start);
          await Promise.race([submitted, sleep(PROBE_PAUSE_MS)]);
        }
        if (answer.body.new !== count) throw new Error(`Expected ${count} findings: ${JSON.stringify(answer.body)}`);
      };

    const contenders = { small: submitting(5000), large: submitting(50_000) };
    await contenders.small();
    waits.length = 0;
    const delay = monitorEventLoopDelay();
    delay.enable();
    const { small, large } = await interleave(contenders, { rounds: 3, warmUps: 0 });
    delay.disable();

    const detail = `wall ${large.wallMs.toFixed(0)} / ${small.wallMs.toFixed(0)} ms`;
    yield figure('Report of 50,000 findings over one of 5,000', large.wallMs / small.wallMs, {
      target: atMost(12),
      detail,
    });
    const slowest = Math.max(...waits);
    yield figure('Slowest API answer meanwhile, over the large report', slowest / large.wallMs, {
      target: atMost(0.2),
      detail: `${waits.length} answers, median ${percentile(waits, 0.5).toFixed(0)} ms, slowest ${slowest.toFixed(0)} ms; longest stall ${(delay.max / 1e6).toFixed(0)} ms`,
    });
  } finally {
    await site.stop();
    await gitea.stop();
  }
}
