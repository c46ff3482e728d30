import { type Request, type Response, Router } from 'express';
import { readBody } from '../../platform/http/body.ts';
import { addressLimit } from '../../platform/http/limits.ts';
import { PROBLEM_TYPES } from '../../platform/http/problems.ts';
import { RateMeter } from '../../platform/http/rate-limit.ts';
import { asProblem } from '../../platform/http/send.ts';
import type { Org } from '../../platform/http/route.ts';
import { tenantById } from '../../tenancy/index.ts';
import type { Services } from '../../platform/services.ts';
import { alert, html, type Page, sendPage } from './html.ts';
import { findLink, type Link, LINK_PATHS, type Purpose } from './links.ts';

export type Form = Record<string, string | undefined>;

export interface Visit {
  link: Link;
  org: Org;
}

interface LinkPage {
  show(visit: Visit, services: Services): Promise<Page>;
  submit(visit: Visit, form: Form, services: Services): Promise<Page>;
}

const ATTEMPTS_PER_LINK = 10;
const ATTEMPTS_PER_ADDRESS = 30;
const FORM = { bodyFormat: 'form', maxBodyBytes: 16 * 1024 } as const;

/** An unknown, a used and an expired link look alike. */
export const DEAD_LINK: Page = {
  status: 404,
  title: 'This link does not work',
  body: html`<p>It has been used, has expired or was replaced. The operator of this site can send you a new one.</p>`,
};

async function readForm(request: Request, response: Response): Promise<Form> {
  const fields = Object.entries((await readBody(FORM, request, response)) as object);
  return Object.fromEntries(fields.filter((field): field is [string, string] => typeof field[1] === 'string'));
}

/** The form behind a mailed link. Only a POST changes anything, since mail scanners follow links. */
export function linkPages(services: Services, purpose: Purpose, page: LinkPage): Router {
  const path = `${LINK_PATHS[purpose]}/:secret`;

  async function pageFor(request: Request, response: Response): Promise<Page> {
    const isAttempt = request.method === 'POST';
    const meter = new RateMeter(services, response);
    await meter.charge(
      addressLimit(services, request, isAttempt ? { path, requestsPerMinute: ATTEMPTS_PER_ADDRESS } : undefined),
    );
    const link = await findLink(services, purpose, String(request.params.secret));
    const org = link && (await tenantById(services, link.org_id));
    if (!link || !org) return DEAD_LINK;
    if (!isAttempt) return page.show({ link, org }, services);
    await meter.charge({ name: 'link-attempts', key: String(link.id), perMinute: ATTEMPTS_PER_LINK });
    return page.submit({ link, org }, await readForm(request, response), services);
  }

  async function serve(request: Request, response: Response): Promise<void> {
    try {
      sendPage(response, await pageFor(request, response));
    } catch (error) {
      const { code, message, options } = asProblem(error);
      const { status, title } = PROBLEM_TYPES[code];
      if (options.cause) services.log[status === 500 ? 'error' : 'warn']({ err: options.cause, route: path }, title);
      response.set(options.headers ?? {});
      sendPage(response, { status, title, body: html`${alert(message)}<p>Go back and try again in a minute.</p>` });
    }
  }

  return Router({ caseSensitive: true }).get(path, serve).post(path, serve);
}
