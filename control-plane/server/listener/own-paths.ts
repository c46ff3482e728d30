import type { Route } from '../../platform/http/route.ts';
import type { Target } from '../../platform/http/target.ts';

const DOCUMENTS = ['/api/openapi.yaml', '/api/openapi.json', '/.well-known/slsa-trust-root.json'];

/** Gives the plain spelling of a path that is ours, and undefined for one that is the forge's. */
export function ownPathMatcher(routes: Route[]): (target: Target) => string | undefined {
  const paths = [...DOCUMENTS, ...routes.filter(({ atSiteRoot }) => atSiteRoot).map(({ path }) => path)];
  const templates = paths.map((path) => path.split('/').filter(Boolean));
  return ({ path, segments }) => {
    // No owner in the forge can be called `_app`.
    if (segments[0] === '_app') return path.replace(/^\/+/, '/');
    const fits = (template: string[]): boolean =>
      template.length === segments.length &&
      template.every((word, index) => word.startsWith('{') || word === segments[index]);
    return templates.some(fits) ? `/${segments.join('/')}` : undefined;
  };
}
