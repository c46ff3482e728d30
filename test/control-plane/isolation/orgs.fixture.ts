export default {
  'POST /orgs': ({ org }) => ({ body: { slug: `made-by-${org.id}` } }),
  'POST /orgs/{slug}/seats': { body: { count: 3 } },
};
