export default {
  'POST /orgs': ({ org }) => ({ body: { slug: `made-by-${org.id}` } }),
  'PATCH /orgs/{slug}': async ({ org, marker }) => {
    await org.owner.api('PATCH', org.path, { billing_contact: `${marker}@example.com` });
    return { body: { retention_days: 180 } };
  },
  'POST /orgs/{slug}/seats': { body: { count: 3 } },
};
