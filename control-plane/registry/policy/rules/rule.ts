import type { z } from 'zod';
import type { VersionName } from '../../../../plugin/packages.ts';
import type { SCAN_STATUSES } from '../../tables.ts';
import type { Services } from '../../../platform/services.ts';
import type { Scanner } from '../scanners/scanner.ts';

export const MODES = ['off', 'shadow', 'enforce'] as const;
export type Mode = (typeof MODES)[number];

export interface Policy {
  /** The rules that are not off, in the order of the list. */
  active: { rule: Rule; mode: Mode }[];
  exempt: Set<string>;
  /** As the API shows it, with every rule's options. */
  settings: Record<string, unknown>;
}

export interface Tenant {
  id: number;
  slug: string;
}

export interface FileScan {
  sha256: string;
  status: (typeof SCAN_STATUSES)[number];
  detail: string;
}

/** What a request would store or serve. */
export interface Subject {
  direction: 'upload' | 'download';
  org: Tenant;
  policy: Policy;
  type: string;
  /** For a download of an image: the digest of the manifest, or of the blob. */
  digest?: string;
  /** For a download of a manifest: the image's name. */
  image?: string;
  /** The versions that an upload would publish. */
  versions(): Promise<VersionName[]>;
  /** A result for each of its files that is not exempt. An upload is scanned now; a stored file's scan is queued. */
  scans(scanner: Scanner): Promise<FileScan[]>;
}

export interface Objection {
  /** `undecided` when the rule cannot be evaluated. A rule that throws is undecided too. */
  kind: 'refused' | 'pending' | 'undecided';
  /** A sentence or two for whoever runs the package client. */
  message: string;
}

export interface Rule {
  /** Its key in the policy, and the `decision_reason` in the access log. */
  name: string;
  description: string;
  /** Further keys of the policy, each with a default. Read them from `subject.policy.settings`. */
  options?: z.ZodRawShape;
  /** While the rule is on, stored files are scanned with it. */
  scanner?: Scanner;
  covers(type: string): boolean;
  judge(subject: Subject, services: Services): Promise<Objection | undefined>;
}

/** A rule that refuses what a scanner finds. `explain` makes the message from the scanner's detail. */
export function scanRule({
  explain,
  ...rule
}: Omit<Rule, 'judge'> & { scanner: Scanner; explain: (detail: string) => string }): Rule {
  return {
    ...rule,
    async judge(subject) {
      const scans = await subject.scans(rule.scanner);
      const found = scans.find(({ status }) => status === 'found');
      if (found) return { kind: 'refused', message: `${explain(found.detail)} File: sha256:${found.sha256}` };
      const unread = scans.find(({ status }) => status === 'failed' || status === 'unscannable');
      return unread && { kind: 'undecided', message: `${unread.detail}. File: sha256:${unread.sha256}` };
    },
  };
}
