import ava from 'ava';
import fc from 'fast-check';
import { DAY_MS } from '../../../../control-plane/platform/core/clock.ts';
import { dayOf } from '../../../../control-plane/partner-programme/partners/days.ts';
import { withSites } from '../../../support/site.ts';
import { createPartner, ok, unique } from './support.ts';

const { onBoth } = await withSites(ava);

// Whole cents in BigInt, so that the expected figures share no arithmetic with the product.
const cents = (text) => BigInt(text.replace('.', ''));
const decimal = (value) =>
  value < 0n ? `-${decimal(-value)}` : `${value / 100n}.${String(value % 100n).padStart(2, '0')}`;
const sorted = (texts) => texts.toSorted((a, b) => a.localeCompare(b));
const total = (values) => values.reduce((sum, each) => sum + each, 0n);

const amount = fc.oneof(fc.bigInt(0n, 999n), fc.bigInt(0n, 10n ** 14n - 1n));
const step = fc.oneof(
  {
    weight: 3,
    arbitrary: fc.record({ kind: fc.constant('invoice'), amount, days: fc.integer({ min: -40, max: 20 }) }),
  },
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant('credit'), which: fc.nat(), share: fc.constantFrom(1n, 2n, 3n, 7n) }),
  },
  fc.record({ kind: fc.constant('adjust'), amount: fc.bigInt(-99_999n, 99_999n) }),
  {
    weight: 2,
    arbitrary: fc.record({ kind: fc.constant('wait'), days: fc.integer({ min: 1, max: 25 }), runs: fc.boolean() }),
  },
);

onBoth('statements add up to the invoices behind them, and never change', async (t, site) => {
  const property = fc.asyncProperty(
    fc.bigInt(1n, 10_000n),
    fc.array(step, { minLength: 12, maxLength: 14 }),
    async (rate, steps) => {
      site.clock.set('2031-12-20T12:00:00Z');
      const partner = await createPartner(site, { margin_percent: decimal(rate) });
      const { tenant_id } = await ok(partner.createCustomer(await partner.approvedDeal()));
      const post = (path, body) => ok(partner.operator('POST', `/operator${path}`, body));
      const dayIn = (days) => dayOf(new Date(site.clock.now().getTime() + days * DAY_MS));
      const [invoices, adjustments, earning, seen] = [[], [], [], new Map()];

      const take = {
        async invoice({ amount: left, days }) {
          const [number, issued_on] = [unique('invoice'), dayIn(days)];
          const { id } = await post('/invoices', { tenant_id, number, issued_on, amount_eur: decimal(left) });
          if (issued_on < '2031-12-20') return;
          invoices.push({ id, issued_on, left });
          earning.push(number);
        },
        async credit({ which, share }) {
          const invoice = invoices[which % invoices.length];
          if (!invoice) return;
          const [number, part] = [unique('credit'), invoice.left / share];
          await post(`/invoices/${invoice.id}/credit-notes`, {
            number,
            issued_on: invoice.issued_on,
            amount_eur: decimal(part),
          });
          invoice.left -= part;
          earning.push(number);
        },
        async adjust({ amount: value }) {
          await post('/adjustments', { partner_id: partner.partnerId, amount_eur: decimal(value), reason: 'Agreed' });
          adjustments.push(value);
        },
        async wait({ days, runs }) {
          site.clock.advance(days * DAY_MS);
          if (!runs) return;
          await site.runCronJob('statements');
          for (const statement of await partner.list('statements')) {
            const now = {
              ...statement,
              ...(await ok(partner.api('GET', `/partner/statements/${statement.id}/lines`))),
            };
            if (seen.has(statement.period_start)) t.deepEqual(now, seen.get(statement.period_start));
            seen.set(statement.period_start, now);
          }
        },
      };
      for (const each of [...steps, { kind: 'wait', days: 55, runs: true }]) await take[each.kind](each);

      const statements = [...seen.values()];
      const billed = (lines) => lines.filter(({ kind }) => kind !== 'adjustment');
      const sumOf = (rows, field) => decimal(total(rows.map((row) => cents(row[field]))));
      for (const { lines, margin_eur, total_invoiceable_eur, period_end } of statements) {
        t.deepEqual(
          [margin_eur, total_invoiceable_eur],
          [sumOf(billed(lines), 'invoiceable_eur'), sumOf(lines, 'invoiceable_eur')],
        );
        t.true(lines.every(({ date }) => date <= period_end));
      }
      const margin = total(invoices.map(({ left }) => (left * rate + 5000n) / 10_000n));
      t.is(sumOf(statements, 'margin_eur'), decimal(margin));
      t.is(sumOf(statements, 'total_invoiceable_eur'), decimal(margin + total(adjustments)));
      const references = statements.flatMap(({ lines }) => billed(lines)).map(({ reference }) => reference);
      t.deepEqual(sorted(references), sorted(earning));
    },
  );
  await fc.assert(property, { seed: 9, numRuns: 6, endOnFailure: true });
});
