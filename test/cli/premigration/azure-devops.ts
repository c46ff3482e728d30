import { PRIVATE_VALUE, refusal, serve, TOKEN, times } from './stand-in.ts';

function paged(items, url) {
  const start = Number(url.searchParams.get('continuationToken')?.replace('at:+&', '') ?? 0);
  const end = start + Number(url.searchParams.get('$top') ?? 200);
  const value = items.slice(start, end);
  const headers = end < items.length ? { 'x-ms-continuationtoken': `at:+&${end}` } : {};
  return { body: { count: value.length, value }, headers };
}

/** Azure DevOps's REST API for one project of the organisation acme. */
export function azureDevOps({ project = 'shop', repositories = {}, subscriptions = [], ...counts }, options = {}) {
  const { yaml = 0, classic = 0, releases = 0, connections = 0, variableGroups = 0, testPlans = 0 } = counts;
  return serve((url, headers) => {
    if (headers.authorization !== `Basic ${btoa(`:${TOKEN}`)}`) {
      return { status: 203, body: `<html>Sign in ${PRIVATE_VALUE}</html>` };
    }
    if (!url.searchParams.has('api-version')) return refusal(400);
    const path = decodeURIComponent(url.pathname);
    if (path === `/acme/_apis/projects/${project}`) return { body: { id: 'project-id', state: 'wellFormed' } };
    if (path === '/acme/_apis/hooks/subscriptions') return paged(subscriptions, url);
    const build = (type) => () => (url.searchParams.has('includeAllProperties') ? { process: { type } } : {});
    const list = {
      'git/repositories': Object.entries(repositories).map(([name, fields]) => ({ id: name, name, ...fields })),
      pipelines: times(yaml + classic),
      'build/definitions': [...times(yaml, build(2)), ...times(classic, build(1))],
      'release/definitions': times(releases),
      'serviceendpoint/endpoints': times(connections),
      'distributedtask/variablegroups': times(variableGroups, () => ({ variables: { a: { value: PRIVATE_VALUE } } })),
      'testplan/plans': times(testPlans),
    }[path.replace(`/acme/${project}/_apis/`, '')];
    return list ? paged(list, url) : refusal(404);
  }, options);
}
