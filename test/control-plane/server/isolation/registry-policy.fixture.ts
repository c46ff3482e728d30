import { secrets } from '../../../../control-plane/registry/policy/scanners/secrets.ts';
import { storeVerdict } from '../../../../control-plane/registry/policy/scans.ts';

export default {
  'PUT /orgs/{slug}/registry/policy': { body: { malware: 'shadow' } },
  'GET /orgs/{slug}/registry/scans': async ({ site, org, marker }) => {
    const file = { sha256: '0'.repeat(64), place: { type: 'generic', name: marker, version: '1', file: 'a' } };
    await storeVerdict(site.services, org, secrets, file, { status: 'clean', detail: '' });
    return {};
  },
};
