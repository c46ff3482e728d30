import { pageOf, refusal, serve, TOKEN, times } from './stand-in.ts';

export function workflowUsing(references) {
  return `on: push\njobs:\n  build:\n    steps:\n${references.map((name) => `      - uses: ${name}\n`).join('')}`;
}

function paged(items, url) {
  const { body, next } = pageOf(items, url, 30);
  const link = new URL(url);
  link.searchParams.set('page', String(next));
  return { body, headers: next ? { Link: `<${link.href}>; rel="next", <${link.href}>; rel="last"` } : {} };
}

function repositoryAnswer({ hooks = 0, workflows, empty, hidden }, path, url, headers) {
  if (hidden) return refusal(404);
  if (path === 'hooks') return paged(times(hooks), url);
  if (path === 'commits') return empty ? refusal(409) : { body: [{}] };
  if (!workflows) return refusal(404);
  if (path === 'contents/.github/workflows') {
    return { body: Object.keys(workflows).map((name) => ({ name, type: 'file' })) };
  }
  const text = workflows[path.replace('contents/.github/workflows/', '')];
  if (text === undefined) return refusal(404);
  return { body: headers.accept.includes('.raw') ? text : { content: Buffer.from(text).toString('base64') } };
}

/**
 * GitHub's REST API for one owner, acme. `repositories` maps a name to its listing's fields and its contents.
 * With `publicProfile`, the token may not read how many private repositories acme has.
 */
export function gitHub({ repositories = {}, secrets = 0, packages = 0, unlisted = 0, ...token }, options = {}) {
  const { viewer, publicProfile, scopes } = token;
  const listing = Object.entries(repositories).map(([name, { hooks: _hooks, workflows: _workflows, ...fields }]) => ({
    name,
    full_name: `acme/${name}`,
    size: 1,
    private: false,
    ...fields,
  }));
  const owner = viewer ? '/users/acme' : '/orgs/acme';
  const publicCount = listing.filter((repository) => !repository.private).length;
  const privateCount = listing.length - publicCount + unlisted;
  const profile = { login: 'acme', type: viewer ? 'User' : 'Organization', public_repos: publicCount };
  const details = publicProfile ? {} : { total_private_repos: privateCount, owned_private_repos: privateCount };
  return serve((url, headers) => {
    if (!headers['user-agent']) return refusal(403);
    if (headers.authorization !== `Bearer ${TOKEN}`) return refusal(401);
    const path = decodeURIComponent(url.pathname);
    const [, name, rest] = path.match(/^\/repos\/acme\/([^/]+)\/(.*)/) ?? [];
    if (repositories[name]) return repositoryAnswer(repositories[name], rest, url, headers);
    switch (path) {
      case '/users/acme':
        return { body: profile };
      case '/orgs/acme':
        return viewer ? refusal(404) : { body: { ...profile, ...details } };
      case '/user':
        return { body: { ...profile, ...details, login: viewer }, headers: scopes ? { 'X-OAuth-Scopes': scopes } : {} };
      case '/user/repos':
        return paged(listing, url);
      case `${owner}/repos`:
        return paged(viewer ? listing.filter((repository) => !repository.private) : listing, url);
      case `${owner}/actions/secrets`:
        return { body: { total_count: secrets, secrets: times(secrets) } };
      case `${owner}/packages`:
        return url.searchParams.has('package_type') ? { body: pageOf(times(packages), url, 30).body } : refusal(422);
      default:
        return refusal(404);
    }
  }, options);
}
