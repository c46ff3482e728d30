import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import type { Feature } from './feature.ts';
import { invalidField, notFound, Problem } from './http/problems.ts';
import { defineRoute, type Route } from './http/route.ts';
import { sendProblem } from './http/send.ts';
import { serveRoute } from './http/serve-route.ts';
import { API_PATH, type Services } from './services.ts';

export function sitePathOf({ path, atSiteRoot }: Route): string {
  return atSiteRoot ? path : API_PATH + path;
}

/** A refusal that still goes through the shared steps, for their headers. */
function refusal(problem: Problem): Route {
  const handle = (): Promise<never> => Promise.reject(problem);
  return defineRoute({ method: 'get', path: '*', summary: '', access: 'public', scope: null, responses: {}, handle });
}

/** Answers the paths that are ours. The listener decides which those are. */
export function createApp(services: Services, features: Feature[]): Express {
  const app = express().disable('x-powered-by').disable('etag').enable('case sensitive routing');
  const serving =
    (route: Route): RequestHandler =>
    (request, response) =>
      serveRoute(services, route, request, response);

  for (const route of features.flatMap(({ routes }) => routes)) {
    app[route.method](sitePathOf(route).replace(/\{(\w+)\}/g, ':$1'), serving(route));
  }
  for (const feature of features) if (feature.pages) app.use(feature.pages(services));

  app.use(API_PATH, serving(refusal(new Problem('not-implemented-yet', 'No route has this method and path.'))));
  app.use((_request, response) => sendProblem(services, response, notFound('page')));
  app.use(((error, request, response, _next) => {
    if (!(error instanceof URIError)) return sendProblem(services, response, error);
    return serveRoute(services, refusal(invalidField('path', 'is not valid percent-encoding')), request, response);
  }) satisfies ErrorRequestHandler);
  return app;
}
