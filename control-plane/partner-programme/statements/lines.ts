import type { Response } from 'express';
import type { z } from 'zod';
import type { RowOf } from '../../platform/database/table.ts';
import { adjustments, invoices, type statements } from '../tables.ts';
import type { Services } from '../../platform/services.ts';
import { lineSchema } from './schemas.ts';

export type Statement = RowOf<typeof statements>;
export type Line = z.input<typeof lineSchema>;

export const CSV = { mediaType: 'text/csv' };

const COLUMNS = Object.keys(lineSchema.shape) as (keyof Line)[];
const TEXT_COLUMNS: (keyof Line)[] = ['reference', 'org_slug'];

/** By date, with adjustments last. */
export async function linesOf({ db }: Services, { id, partner_id }: Statement): Promise<Line[]> {
  const where = { partner_id, statement_id: id };
  const invoiced = await db.of(invoices).findAll(where, {
    order: [
      ['issued_on', 'ASC'],
      ['id', 'ASC'],
    ],
  });
  const adjusted = await db.of(adjustments).findAll(where, {
    order: [
      ['effective_on', 'ASC'],
      ['id', 'ASC'],
    ],
  });
  return [
    ...invoiced.map(
      (invoice): Line => ({
        kind: invoice.credits_id === null ? 'invoice' : 'credit_note',
        date: invoice.issued_on,
        reference: invoice.number,
        tenant_id: invoice.org_id,
        org_slug: invoice.org_slug,
        net_amount_eur: invoice.amount_eur,
        margin_percent: invoice.margin_percent,
        invoiceable_eur: invoice.margin_eur!,
      }),
    ),
    ...adjusted.map(
      (adjustment): Line => ({
        kind: 'adjustment',
        date: adjustment.effective_on,
        reference: adjustment.reason,
        tenant_id: null,
        org_slug: null,
        net_amount_eur: null,
        margin_percent: null,
        invoiceable_eur: adjustment.amount_eur,
      }),
    ),
  ];
}

/** An apostrophe keeps text from being run as a formula. Some locales start a cell at a semicolon, even within quotes. */
function textCell(text: string): string {
  return `"${text.replace(/(^|;)(?=[\s"]*[=+\-@＝＋－＠])/g, "$1'").replaceAll('"', '""')}"`;
}

/** Without the byte order mark, Excel misreads UTF-8. Amounts stay bare, so that they can be added up. */
export function csvOf(lines: Line[]): string {
  const cell = (line: Line, name: keyof Line): string => {
    const value = String(line[name] ?? '');
    return value && TEXT_COLUMNS.includes(name) ? textCell(value) : value;
  };
  const rows = [COLUMNS, ...lines.map((line) => COLUMNS.map((name) => cell(line, name)))];
  return `\ufeff${rows.map((row) => `${row.join(',')}\r\n`).join('')}`;
}

export function csvNameOf({ period_start }: Statement): string {
  return `statement-${period_start.slice(0, 7)}.csv`;
}

export async function sendCsv(services: Services, statement: Statement, response: Response): Promise<{ status: 200 }> {
  const csv = csvOf(await linesOf(services, statement));
  response.attachment(csvNameOf(statement)).send(csv);
  return { status: 200 };
}
