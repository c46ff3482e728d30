import { accessLogOf, registryCall } from '../../../support/registry.ts';

export default {
  'GET /orgs/{slug}/access-log': async ({ site, org, marker }) => {
    const path = `/api/packages/${org.slug}/generic/tool/1.0/tool.bin`;
    await registryCall(site, org.owner, 'GET', path, undefined, { 'user-agent': marker });
    await accessLogOf(org);
    return {};
  },
  'GET /operator/access-log': ({ org }) => ({ query: { org: org.slug } }),
};
