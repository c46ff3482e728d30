import { z } from 'zod';
import {
  imageBasis,
  imageDigests,
  imageScanSummary,
  isAtLeast,
  type RatedSeverity,
  SEVERITIES,
} from '../../../code-security/index.ts';
import type { Rule } from './rule.ts';

/** Judges manifests only: images share their layers, and no client pulls without a manifest. */
export const imageCve: Rule = {
  name: 'image_cve',
  description: 'Refuses to serve images with open findings at image_cve_severity or above',
  options: {
    image_cve_severity: z
      .enum(['critical', 'high', 'medium', 'low'])
      .default('critical')
      .describe('The least severity that image_cve refuses'),
  },
  covers: (type) => type === 'container',
  async judge({ org, policy, image, digest }, services) {
    if (!image || !digest) return undefined;
    const rows = services.db.of(imageDigests);
    let known = await rows.find({ org_id: org.id, image, digest });
    if (known && !known.is_image) return undefined;
    // One platform of an index is judged by the index's scan.
    const digests = [digest];
    while (known?.parent) {
      digests.unshift(known.parent);
      known = await rows.find({ org_id: org.id, image, digest: known.parent });
    }
    if (digests.some((one) => policy.exempt.has(one.slice('sha256:'.length)))) return undefined;

    const summary = await imageScanSummary(services, org.id, image, digests[0]!);
    const threshold = policy.settings.image_cve_severity as RatedSeverity;
    const count = SEVERITIES.filter((severity) => isAtLeast(severity, threshold)).reduce(
      (sum, severity) => sum + (summary?.counts[severity] ?? 0),
      0,
    );
    if (count > 0) {
      const findings = count === 1 ? '1 open finding' : `${count} open findings`;
      return { kind: 'refused', message: `the image has ${findings} of severity ${threshold} or above.` };
    }
    // An index of artifacts is scanned with no result.
    if (summary ? summary.outcome === 'complete' : known?.basis) return undefined;
    if (summary && summary.outcome !== 'pending')
      return {
        kind: 'undecided',
        message: `the image's scan is incomplete: ${summary.reason ?? 'no cause is known'}.`,
      };
    if (!(await imageBasis(services, org.id)))
      return { kind: 'undecided', message: 'the image has no scan, and image scanning is off.' };
    if (policy.settings.pending_refused !== 'enforce') return undefined;
    return { kind: 'pending', message: 'the scan of this image has not finished. Try again shortly.' };
  },
};
