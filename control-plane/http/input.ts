import express, { type Request, type Response } from 'express';
import type { z } from 'zod';
import { type FieldError, invalidField, invalidFields, Problem } from './problems.ts';
import type { Route } from './route.ts';

export const DEFAULT_MAX_BODY_BYTES = 256 * 1024;
const MAX_NESTING = 32;

export const MEDIA_TYPES = { json: 'application/json', form: 'application/x-www-form-urlencoded' } as const;

/** Reads and validates a request's path, query and body. One problem names every field that fails. */
export async function readInput(route: Route, request: Request, response: Response): Promise<object> {
  const bodySchema = route.bodyFormat === 'stream' ? undefined : route.body;
  const errors: FieldError[] = [];
  const input = {
    params: validate(route.params, request.params, 'path', errors),
    query: route.query && validate(route.query, request.query, 'query', errors),
    body: bodySchema && validate(bodySchema, await readBody(route, request, response), 'body', errors),
  };
  if (errors.length) throw invalidFields(errors);
  return input;
}

function validate(schema: z.ZodType | undefined, value: unknown, place: string, errors: FieldError[]): unknown {
  if (!schema) return undefined;
  const unstorable = findUnstorable(value, []);
  if (unstorable) throw invalidField(unstorable.field || place, unstorable.message);
  const parsed = schema.safeParse(value, {
    error: (issue) => (issue.code === 'invalid_type' && issue.input === undefined ? 'is required' : undefined),
  });
  for (const issue of parsed.error?.issues ?? []) {
    if (issue.code === 'unrecognized_keys') {
      for (const key of issue.keys)
        errors.push({ field: [...issue.path, key].join('.'), message: 'is not a known field' });
    } else {
      errors.push({ field: issue.path.join('.') || place, message: issue.message });
    }
  }
  return parsed.data;
}

/** SQLite cannot query a NUL, and half a surrogate pair would not come back from either database as it went in. */
function findUnstorable(value: unknown, path: string[]): FieldError | undefined {
  if (typeof value === 'string' && /[\0\p{Surrogate}]/u.test(value)) {
    return { field: path.join('.'), message: 'must be valid Unicode with no NUL character' };
  }
  if (typeof value !== 'object' || value === null) return undefined;
  if (path.length >= MAX_NESTING) return { field: path[0]!, message: `is nested more than ${MAX_NESTING} deep` };
  for (const [key, inner] of Object.entries(value)) {
    const fault = findUnstorable(inner, [...path, key]);
    if (fault) return fault;
  }
  return undefined;
}

/** A request without a body counts as an empty object, so that the missing fields are named. */
async function readBody(route: Route, request: Request, response: Response): Promise<unknown> {
  const format = route.bodyFormat === 'form' ? 'form' : 'json';
  const limit = route.maxBodyBytes ?? DEFAULT_MAX_BODY_BYTES;
  const wrongType = (): Problem =>
    new Problem('unsupported-media-type', `Send the body as ${MEDIA_TYPES[format]}, in UTF-8.`);
  if (request.is(MEDIA_TYPES[format]) === false && request.headers['content-length'] !== '0') throw wrongType();

  const parser = format === 'json' ? express.json({ limit, strict: false }) : express.urlencoded({ limit });
  const error = await new Promise<unknown>((resolve) => parser(request, response, resolve));
  if (!error) return request.body === undefined ? {} : request.body;
  const { status, message } = error as { status?: number; message: string };
  if (status === 413) throw new Problem('body-too-large', `The body may be ${limit} bytes at most.`);
  if (status === 415) throw wrongType();
  // The parser's own message quotes the body.
  const position = /at position \d+/.exec(message)?.[0];
  throw invalidField(
    'body',
    `is not valid ${format === 'json' ? 'JSON' : 'form data'}${position ? ` (${position})` : ''}`,
  );
}
