import { notAnalysed } from '../../../control-plane/code-security/findings/terms.ts';
import { openFindingsOf, storeReachability } from '../../../control-plane/code-security/findings/verdicts.ts';
import { secrets } from '../../../control-plane/registry/policy/scanners/secrets.ts';
import { storeVerdict } from '../../../control-plane/registry/policy/scans.ts';
import { CRON_JOBS } from '../../../cron/jobs/index.ts';
import { registerJobs } from '../../../cron/runner.ts';
import { record } from '../registry/access-log/events.ts';
import { osv, sarif, sbom, shopOn } from '../code-security/findings/support.ts';
import { createPartner, ok } from '../partner-programme/partners/support.ts';

export const MARKUP = '<img src=x onerror=alert(1)>';

async function addFindings(site, shop) {
  const advisories = [
    ['yaml-reader', 'CVE-2099-0001', 7.5],
    ['tar-unpacker', 'CVE-2099-0002', 9.8],
    [MARKUP, 'CVE-2099-0003', 4],
  ];
  await ok(shop.submit('deps', osv(advisories)));
  await ok(shop.submit('sast', sarif([['no-eval', 12]])));
  await ok(shop.submit('deps', sbom('pkg:npm/yaml-reader@1.0.0', 'pkg:npm/tar-unpacker@1.0.0'), { tool: 'syft' }));

  const target = { kind: 'repository', repoId: shop.id, ref: 'refs/heads/main', commit: shop.tip };
  const called = (await openFindingsOf(site.services, shop.org.id, target)).find(
    (one) => one.package === 'yaml-reader',
  );
  const frames = [
    { file: 'src/settings.js', line: 14 },
    { file: 'lib/load.js', line: 88, package: 'yaml-reader' },
  ];
  const evidence = { manifest: 'package-lock.json', package: 'yaml-reader', version: '1.0.0', frames };
  const reachability = {
    ...notAnalysed('id'),
    verdict: 'reachable',
    level: 'function',
    reason_unknown: null,
    evidence,
  };
  await storeReachability(site.services, shop.org.id, target, [{ findingId: called.id, reachability }]);
}

async function addRegistryTraffic(site, org) {
  record(site, org, { bytes: 48_000 }, { status: 403, decision: 'blocked', reason: 'malware' });
  const file = { sha256: '0'.repeat(64), place: { type: 'generic', name: 'tool', version: '1.0', file: 'tool.bin' } };
  await storeVerdict(site.services, org, secrets, file, { status: 'found', detail: 'settings.env:3' });
}

/** Leaves the clock in the next month, when the statement has been made. */
async function addPartners(site) {
  const [partner, rival] = [
    await createPartner(site, { name: 'Northwind Systems' }),
    await createPartner(site, { name: 'Harbour IT' }),
  ];
  const { operator, partnerId } = partner;
  const prices = [{ item: 'Team', unit: 'seat a month', price_eur: '19' }];
  await ok(operator('POST', '/operator/price-lists', { version: 'spring', prices }));
  const { tenant_id } = await ok(partner.createCustomer(await partner.approvedDeal('Alder Works GmbH'), 'alder'));
  await ok(rival.register('Birch Logistics AG', { sales_activity_evidence: 'A call in March' }));
  const contested = await ok(partner.register('Birch Logistics AG', { sales_activity_evidence: MARKUP }));
  const issued_on = site.clock.now().toISOString().slice(0, 10);
  await ok(operator('POST', '/operator/invoices', { tenant_id, number: 'INV-1', issued_on, amount_eur: '4560' }));
  await ok(
    operator('POST', '/operator/adjustments', { partner_id: partnerId, amount_eur: '50', reason: 'A launch bonus' }),
  );
  const now = site.clock.now();
  site.clock.set(Date.UTC(now.getUTCFullYear(), now.getUTCMonth() + 1, 15));
  await site.runCronJob('statements');
  const [statement] = await partner.list('statements');
  return { partner, contestedId: contested.id, statementId: statement.id };
}

/** Something for each page to show. */
export async function addSampleData(site) {
  const partners = await addPartners(site);
  const shop = await shopOn(site);
  await addFindings(site, shop);
  await addRegistryTraffic(site, shop.org);
  await registerJobs(site.services, CRON_JOBS);
  return { ...partners, shop, org: shop.org };
}
