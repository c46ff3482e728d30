import express, { type ErrorRequestHandler, type Express, type RequestHandler } from 'express';
import type { Feature } from '../../platform/feature.ts';
import { hasKnownChoices } from '../../platform/http/paths.ts';
import { invalidField, notFound } from '../../platform/http/problems.ts';
import type { Route } from '../../platform/http/route.ts';
import { sendProblem } from '../../platform/http/send.ts';
import { refuse, serveRoute } from './serve-route.ts';
import { unknownPathAdviser } from './unknown-path.ts';
import { API_PATH, type Services } from '../../platform/services.ts';

export function sitePathOf({ path, atSiteRoot }: Route): string {
  return atSiteRoot ? path : API_PATH + path;
}

/** Answers the paths that are ours. The listener decides which those are. */
export function createApp(services: Services, features: Feature[]): Express {
  const app = express().disable('x-powered-by').disable('etag').enable('case sensitive routing');
  const serving =
    (route: Route): RequestHandler =>
    (request, response, next) =>
      hasKnownChoices(route, request.params) ? serveRoute(services, route, request, response) : next();

  const routes = features.flatMap((feature) => feature.routes);
  for (const route of routes) {
    app[route.method](sitePathOf(route).replace(/\{(\w+)\}/g, ':$1'), serving(route));
  }
  for (const feature of features) if (feature.pages) app.use(feature.pages(services));

  const advise = unknownPathAdviser(routes, services.rootUrl);
  app.use(API_PATH, (request, response) => refuse(services, request, response, advise(request.method, request.path)));
  app.use((_request, response) => sendProblem(services, response, notFound('page')));
  app.use(((error, request, response, _next) => {
    if (!(error instanceof URIError)) return sendProblem(services, response, error);
    return refuse(services, request, response, invalidField('path', 'is not valid percent-encoding'));
  }) satisfies ErrorRequestHandler);
  return app;
}
