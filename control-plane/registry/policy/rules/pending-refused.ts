import { scannersFor } from '../scanners/choice.ts';
import type { Rule } from './rule.ts';

export const pendingRefused: Rule = {
  name: 'pending_refused',
  description: 'Answers 503 for a file until its scans have finished',
  covers: () => true,
  async judge(subject, services) {
    if (subject.direction === 'upload') return undefined;
    const scanners = scannersFor(services, subject.policy, subject.type);
    const scans = (await Promise.all(scanners.map((scanner) => subject.scans(scanner)))).flat();
    if (!scans.some(({ status }) => status === 'pending' || status === 'failed')) return undefined;
    return { kind: 'pending', message: 'the scan of this file has not finished. Try again shortly.' };
  },
};
