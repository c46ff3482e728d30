import { openPullRequestHead } from '../../../plugin/statuses.ts';
import { defineJobKind } from '../../platform/jobs/kind.ts';
import { enqueue } from '../../platform/jobs/queue.ts';
import { orgIdOfOwner } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { scanCommit } from './commits.ts';
import { sourceSteps } from './plan.ts';
import { MAX_ATTEMPTS } from './record.ts';

interface PullRequest {
  repoId: number;
  number: number;
}

const keyOf = ({ repoId, number }: PullRequest): string => `${repoId} ${number}`;

/** A kind of its own, so that nobody waits for a status behind the day's rescans. */
export const pullRequestScan = defineJobKind<PullRequest>({
  name: 'pull-request-scan',
  concurrency: 1,
  group: { of: keyOf, concurrency: 1 },
  maxAttempts: MAX_ATTEMPTS,
  async run({ repoId, number }, services, job) {
    const repository = await services.directory.repositoryById(repoId);
    if (!repository || (await orgIdOfOwner(services, repository)) === null) return;
    const commit = await openPullRequestHead(services.forge, repository, number);
    const steps = (await sourceSteps(services, repository.ownerId)).filter(({ isQuiet }) => !isQuiet);
    if (!commit || !steps.length) return;
    const target = { kind: 'pull_request', repoId, number, commit } as const;
    await scanCommit(services, { repository, target, steps, isNew: true }, job);
  },
});

export function queuePullRequestScan(services: Services, pullRequest: PullRequest): Promise<void> {
  return enqueue(services, pullRequestScan, pullRequest, { key: keyOf(pullRequest) });
}
