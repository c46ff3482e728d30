import { orgs } from '../../tenancy/index.ts';
import type { Passage } from '../requests/passage.ts';
import { registryScans } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { blobFile } from './downloads.ts';
import { judge, type Ruling } from './judge.ts';
import { activePolicies, arePoliciesKnown } from './policies.ts';
import type { Scanner } from './scanners/scanner.ts';
import { findScan } from './scans.ts';

/**
 * The forge mounts a blob from wherever the client can read it, whatever source it names, and also into a user's own
 * registry. So a mount is a download from every organisation that is known to hold the blob.
 */
async function judgeMount(services: Services, digest: string): Promise<Ruling | undefined> {
  const { sha256 } = blobFile({ name: '', version: '' }, digest);
  const holders = new Set((await services.db.of(registryScans).findAll({ sha256 })).map(({ org_id }) => org_id));
  const rulings: Ruling[] = [];
  for (const id of holders) {
    const policy = activePolicies(services).get(id);
    if (!policy || policy.exempt.has(sha256)) continue;
    const org = { id, slug: (await services.db.of(orgs).find({ id }))?.slug ?? '' };
    const scans = async (scanner: Scanner) => {
      const known = await findScan(services, org, scanner, sha256);
      return known ? [known] : [];
    };
    const subject = { org, policy, type: 'container', digest, versions: async () => [], scans };
    const ruling = await judge(services, { direction: 'download', ...subject });
    if (ruling) rulings.push(ruling);
  }
  return rulings.find(({ mode }) => mode === 'enforce') ?? rulings[0];
}

/** Whether a mount may go ahead. One that may not is declined as the protocol provides: the client must send the blob. */
export async function mayMount(services: Services, digest: string, decide?: Passage['decide']): Promise<boolean> {
  if (!arePoliciesKnown(services)) return false;
  if (!activePolicies(services).size) return true;
  try {
    const ruling = await judgeMount(services, digest.trim());
    if (ruling) decide?.(ruling.mode === 'enforce' ? 'blocked' : 'would_block', ruling.rule.name);
    return ruling?.mode !== 'enforce';
  } catch (err) {
    services.log.warn({ err }, 'cannot evaluate a blob mount');
    return false;
  }
}
