import { PRIVATE_VALUE, pageOf, refusal, serve, TOKEN, times } from './stand-in.ts';

function paged(items, url) {
  const { body, next } = pageOf(items, url, 20);
  return { body, headers: { 'X-Next-Page': next ?? '' } };
}

function projectAnswer({ size = 1, lfs = 0, hooks = 0, ci, pages, guest, fields }, path, url) {
  if (path === '') {
    const shown = url.searchParams.get('statistics') === 'true' && !guest;
    const statistics = shown ? { repository_size: size, lfs_objects_size: lfs } : undefined;
    return { body: { runners_token: PRIVATE_VALUE, statistics } };
  }
  if (guest) return refusal(403);
  if (path === '/hooks') return paged(times(hooks), url);
  if (path === '/pages' && pages !== undefined) return { body: { deployments: times(pages) } };
  const file = encodeURIComponent(fields?.ci_config_path ?? '.gitlab-ci.yml');
  return path === `/repository/files/${file}/raw` && ci !== undefined ? { body: ci } : refusal(404);
}

/** GitLab's REST API. `projects` maps a full path to its contents, and `groups` one to its number of variables. */
export function gitLab({ projects = {}, groups = { g: 0 }, images = 0 }, options = {}) {
  const listing = Object.entries(projects).map(([path, { fields }], id) => ({
    id,
    path_with_namespace: path,
    default_branch: 'main',
    ...fields,
  }));
  return serve((url, headers) => {
    if (headers['private-token'] !== TOKEN) return refusal(401);
    const [, collection, id = '', path] = url.pathname.match(/^\/api\/v4\/(groups|projects)\/([^/]+)(.*)/) ?? [];
    if (collection === 'projects') return projectAnswer(Object.values(projects)[id], path, url);
    const group = decodeURIComponent(id);
    if (!(group in groups)) return refusal(404);
    const inside = new RegExp(url.searchParams.get('include_subgroups') === 'true' ? `^${group}/` : `^${group}/[^/]+$`);
    const shared = url.searchParams.get('with_shared') !== 'false';
    const lists = {
      '/projects': listing.filter((project) => shared || inside.test(project.path_with_namespace)),
      '/descendant_groups': Object.keys(groups)
        .filter((other) => other.startsWith(`${group}/`))
        .map((other) => ({ full_path: other })),
      '/variables': times(groups[group], () => ({ value: PRIVATE_VALUE })),
      '/registry/repositories': times(images),
    };
    if (path === '') return { body: { full_path: group } };
    return lists[path] ? paged(lists[path], url) : refusal(404);
  }, options);
}
