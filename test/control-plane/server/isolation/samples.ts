// A route that takes an id, a body or a required query needs an entry in a file FEATURE.fixture.ts in this folder:
//
//     export default {
//       'PUT /orgs/{slug}/seats': { body: { count: 3 } },
//       'DELETE /orgs/{slug}/things/{id}': async ({ create, marker }) => ({
//         params: { id: (await create('/orgs/{slug}/things', { name: marker })).id },
//       }),
//     };
//
// A function gets `site`, `org`, `create` (a POST as the organisation's owner) and `marker`, a text to put into what it
// makes, which no outsider may then see. An entry has `params`, `query` and `body`, and where needed:
// - `holder`: the user whose request it is, if not the owner, such as a partner for a route with a guard;
// - `rival`: another user who passes that guard;
// - `status`: what the holder gets, if not success;
// - `isRefusal(answer)`: tells that another's object was left alone, for ids in a body or a refusal that is no 404.
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { FEATURES } from '../../../../control-plane/server/features.ts';
import { choicesOf, parameterNames } from '../../../../control-plane/platform/http/paths.ts';
import { isOrgRoute } from '../../../../control-plane/platform/http/route.ts';
import { PROJECT_ROOT } from '../../../support/run.ts';

export const FIXTURE_FOLDER = 'test/control-plane/server/isolation';

export const ROUTES = FEATURES.flatMap(({ routes }) => routes).map((route) => ({
  ...route,
  name: `${route.method.toUpperCase()} ${route.path}`,
}));

export const FIXTURES = {};
for (const file of readdirSync(join(PROJECT_ROOT, FIXTURE_FOLDER)).filter((name) => name.endsWith('.fixture.ts'))) {
  Object.assign(FIXTURES, (await import(`./${file.replace(/ts$/, 'js')}`)).default);
}

const namesOrg = (route, name) => isOrgRoute(route) && (name === 'slug' || name === 'org');

/** Outside an organisation, a guard is what says whom a route is for, as with partners. */
export const hasOwnAudience = (route) => route.guard !== undefined && !isOrgRoute(route);

export function idsOf(route) {
  return parameterNames(route.path).filter((name) => !namesOrg(route, name) && !choicesOf(route, name));
}

/** What a request to the route cannot do without. */
export function needsOf(route) {
  return [
    idsOf(route).length > 0 && `params with a real ${idsOf(route).join(' and ')}`,
    route.body?.safeParse({}).success === false && 'a sample body',
    route.query?.safeParse({}).success === false && 'a sample query',
    hasOwnAudience(route) && 'a holder and a rival who pass its guard',
  ].filter(Boolean);
}

/** A valid request for each route, about real objects of `org`. `send(api, slug)` makes it as anyone, under any slug. */
export async function samplesIn(site, org, routes, marker) {
  const create = async (path, body) => {
    const answer = await org.owner.api('POST', path.replace(/\{(slug|org)\}/, org.slug), body);
    if (answer.status >= 300) throw new Error(`a fixture's POST ${path} failed: ${JSON.stringify(answer.body)}`);
    return answer.body;
  };
  const samples = [];
  for (const route of routes) {
    const fixture = FIXTURES[route.name] ?? {};
    const entry = typeof fixture === 'function' ? await fixture({ site, org, create, marker }) : fixture;
    samples.push({ ...entry, route, send: (api, slug = org.slug) => send(api, route, entry, slug) });
  }
  return samples;
}

export function send(api, route, { params = {}, query, body }, slug) {
  const path = route.path.replace(/\{(\w+)\}/g, (_, name) =>
    encodeURIComponent(namesOrg(route, name) ? slug : (params[name] ?? choicesOf(route, name)?.[0] ?? 1)),
  );
  const search = query ? `?${new URLSearchParams(query).toString()}` : '';
  return api(route.method.toUpperCase(), (route.atSiteRoot ? '/' : '') + path + search, body);
}
