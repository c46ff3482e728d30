import type { ServerResponse } from 'node:http';
import type { Services } from '../services.ts';
import { outageProblem } from './outage.ts';
import { PROBLEM_TYPES, Problem } from './problems.ts';

export const PROBLEMS_PATH = '/_app/problems';

export function sendJson(response: ServerResponse, status: number, body: unknown, type = 'application/json'): void {
  const text = JSON.stringify(body);
  response.writeHead(status, { 'Content-Type': type, 'Content-Length': Buffer.byteLength(text) }).end(text);
}

export function asProblem(error: unknown): Problem {
  if (error instanceof Problem) return error;
  return outageProblem(error) ?? new Problem('internal-error', 'Something went wrong on the server.', { cause: error });
}

/** The one exit for every error. `route` is a template, since a real path may hold a login. */
export function sendProblem(
  { log, rootUrl }: Services,
  response: ServerResponse,
  error: unknown,
  route?: string,
): void {
  const { code, message: detail, options } = asProblem(error);
  const { status, title } = PROBLEM_TYPES[code];
  if (options.cause) log[status === 500 ? 'error' : 'warn']({ err: options.cause, route }, title);
  if (response.headersSent) {
    response.destroy();
    return;
  }
  for (const [name, value] of Object.entries(options.headers ?? {})) response.setHeader(name, value);
  const type = `${rootUrl}${PROBLEMS_PATH}/${code}`;
  sendJson(response, status, { type, title, status, detail, code, ...options.members }, 'application/problem+json');
}
