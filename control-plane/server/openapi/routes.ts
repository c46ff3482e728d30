import { stringify } from 'yaml';
import type { Feature } from '../../platform/feature.ts';
import { defineRoute, type Route } from '../../platform/http/route.ts';
import { perServices } from '../../platform/services.ts';
import { openApiDocument } from './document.ts';

const FORMATS = {
  yaml: (document: object): string => stringify(document, { aliasDuplicateObjects: false, version: '1.1' }),
  json: (document: object): string => JSON.stringify(document),
};

export function documentRoutes(features: () => Feature[]): Route[] {
  return Object.entries(FORMATS).flatMap(([format, write]) => {
    const mediaType = `application/${format}`;
    const bytes = perServices(({ rootUrl, settings }) =>
      Buffer.from(write(openApiDocument(features(), rootUrl, settings.FORGEWARD_EXCHANGE_SCOPES))),
    );
    return [true, false].map((atSiteRoot) =>
      defineRoute({
        method: 'get',
        path: `${atSiteRoot ? '/api' : ''}/openapi.${format}`,
        atSiteRoot,
        summary: `Get this document as ${format.toUpperCase()}`,
        access: 'public',
        scope: null,
        responses: { 200: { mediaType } },
        async handle({ response }, services) {
          const body = bytes(services);
          response.writeHead(200, { 'Content-Type': mediaType, 'Content-Length': body.length }).end(body);
          return { status: 200 };
        },
      }),
    );
  });
}
