import { createHash } from 'node:crypto';
import type { Response } from 'express';

export class Html {
  constructor(readonly markup: string) {}
}

type Part = string | Html | Part[] | false | undefined;

function render(part: Part): string {
  if (Array.isArray(part)) return part.map(render).join('');
  if (part instanceof Html) return part.markup;
  return (part || '').replace(/[&<>"']/g, (character) => `&#${character.charCodeAt(0)};`);
}

/** Escapes every value that is not itself made by this tag. */
export function html(strings: TemplateStringsArray, ...parts: Part[]): Html {
  return new Html(String.raw({ raw: strings }, ...parts.map(render)));
}

export interface Page {
  status: number;
  title: string;
  body: Html;
}

const STYLE = `:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
body { max-width: 32rem; margin: 3rem auto; padding: 0 1rem; overflow-wrap: anywhere }
h1 { line-height: 1.2 }
label { display: block; margin: 0.8rem 0 }
input, select { display: block; box-sizing: border-box; width: 100%; padding: 0.4rem; font: inherit }
button { padding: 0.5rem 1.2rem; font: inherit }
[role=alert] { padding: 0.5rem 1rem; border-left: 4px solid #d33 }`;

const STYLE_HASH = createHash('sha256').update(STYLE).digest('base64');

/** These pages share an origin with the forge's sessions, and their address is a secret. */
const HEADERS = {
  'Content-Security-Policy': `default-src 'none'; style-src 'sha256-${STYLE_HASH}'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'`,
  'Referrer-Policy': 'no-referrer',
  'Cache-Control': 'no-store',
  'X-Content-Type-Options': 'nosniff',
  'X-Robots-Tag': 'noindex',
};

export function sendPage(response: Response, { status, title, body }: Page): void {
  const { markup } = html`<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${title}</title>
<style>${new Html(STYLE)}</style>
<main><h1>${title}</h1>${body}</main>
</html>
`;
  response.status(status).set(HEADERS).type('html').send(markup);
}

export function alert(message: string | undefined): Html | undefined {
  return message ? html`<p role="alert">${message}</p>` : undefined;
}

export function input(label: string, name: string, value: string | undefined, attributes: Html): Html {
  return html`<label>${label}<input name="${name}" value="${value}" ${attributes}></label>`;
}
