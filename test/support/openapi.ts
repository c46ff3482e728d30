import Ajv from 'ajv/dist/2020.js';
import addFormats from 'ajv-formats';
import { FEATURES } from '../../control-plane/server/features.ts';
import { openApiDocument } from '../../control-plane/server/openapi/document.ts';
import { API_PATH } from '../../control-plane/platform/services.ts';

const UNKNOWN_PATH = {
  responses: {
    400: { $ref: '#/components/responses/BadRequest' },
    429: { $ref: '#/components/responses/TooManyRequests' },
    501: { $ref: '#/components/responses/NotImplemented' },
  },
};

/** The published objects are open to new fields. Here they are closed, so that a field that leaks out fails a test. */
function closed(schema, isPart = false) {
  if (Array.isArray(schema)) return schema.map((item) => closed(item, isPart));
  if (typeof schema !== 'object' || schema === null) return schema;
  const copy = Object.fromEntries(Object.entries(schema).map(([key, value]) => [key, closed(value, key === 'allOf')]));
  return copy.type === 'object' && copy.properties && !isPart ? { additionalProperties: false, ...copy } : copy;
}

function load() {
  const { paths, components } = closed(openApiDocument(FEATURES, 'http://forge.test', []));
  const operations = Object.entries(paths).flatMap(([path, { servers, ...methods }]) => {
    const template = (servers ? path : API_PATH + path).replaceAll('.', '\\.').replace(/\{\w+\}/g, '[^/]+');
    const pattern = new RegExp(`^${template}/?$`);
    return Object.entries(methods).map(([method, operation]) => ({ ...operation, method, pattern }));
  });
  const ajv = addFormats(new Ajv({ strict: false, allErrors: true, logger: false, validateSchema: false }));
  const validators = new Map();
  const faultsOf = (schema, body) => {
    const key = JSON.stringify(schema);
    if (!validators.has(key)) validators.set(key, ajv.compile({ ...schema, components }));
    const validate = validators.get(key);
    if (validate(body)) return [];
    return validate.errors.map(({ instancePath, message, params }) =>
      `body${instancePath} ${message} ${params.additionalProperty ?? ''}`.trim(),
    );
  };
  const resolve = (value) =>
    value?.$ref
      ?.split('/')
      .slice(2)
      .reduce((parent, name) => parent[name], components) ?? value;
  return { operations, faultsOf, resolve };
}

let contract;

function faultsIn(operation, method, { status, headers, body }) {
  const response = contract.resolve(operation.responses[status]);
  if (!response) return [`the status is not declared: add it to the route's "responses", or its code to "problems"`];
  const missing = Object.keys(response.headers).filter((name) => !headers.has(name));
  if (missing.length) return [`it lacks the header ${missing.join(' and ')}`];
  if (!response.content) return body === '' ? [] : ['it has a body, and none is declared'];
  const mediaType = headers.get('content-type')?.split(';')[0];
  const [, content] = Object.entries(response.content).find(([type]) => type.split(';')[0] === mediaType) ?? [];
  if (!content) return [`its media type is ${mediaType}, not ${Object.keys(response.content).join(' or ')}`];
  return content.schema && method !== 'HEAD' ? contract.faultsOf(content.schema, body) : [];
}

/** Throws unless the OpenAPI document describes this answer. What the forge or a page answers is let through. */
export function checkAgainstOpenApi(method, sitePath, answer) {
  contract ??= load();
  const { pathname } = new URL(`http://forge.test${sitePath}`);
  const wanted = method === 'HEAD' ? 'get' : method.toLowerCase();
  const operation =
    contract.operations.find((candidate) => candidate.method === wanted && candidate.pattern.test(pathname)) ??
    (`${pathname}/`.startsWith(`${API_PATH}/`) ? UNKNOWN_PATH : undefined);
  const faults = operation ? faultsIn(operation, method, answer) : [];
  if (faults.length) {
    throw new Error(
      `${method} ${pathname} answered ${answer.status}, against the OpenAPI document: ${faults.join('; ')}\n` +
        JSON.stringify(answer.body).slice(0, 1000),
    );
  }
}
