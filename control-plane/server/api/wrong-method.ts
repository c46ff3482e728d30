import { Router } from 'express';
import type { Services } from '../../platform/services.ts';
import { Problem } from '../../platform/http/problems.ts';
import type { Route } from '../../platform/http/route.ts';
import { refuse } from './serve-route.ts';

/** Routes at the site root stand among the forge's paths, where a 404 would say that the address is wrong. */
export function wrongMethodAnswers(services: Services, routes: Route[]): Router {
  const router = Router({ caseSensitive: true });
  const atRoot = routes.filter(({ atSiteRoot }) => atSiteRoot);
  for (const path of new Set(atRoot.map((route) => route.path))) {
    const Allow = atRoot
      .filter((route) => route.path === path)
      .map(({ method }) => (method === 'get' ? 'GET, HEAD' : method.toUpperCase()))
      .join(', ');
    const problem = new Problem('method-not-allowed', `This address takes ${Allow}.`, { headers: { Allow } });
    router.all(path.replace(/\{(\w+)\}/g, ':$1'), (request, response, next) =>
      request.method === 'OPTIONS' ? next() : refuse(services, request, response, problem),
    );
  }
  return router;
}
