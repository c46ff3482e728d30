// The files in reports/ were written by Semgrep 1.189, osv-scanner 2.2, syft 1.44 and Trivy 0.70, for a project of three
// invented packages and two invented advisories.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { PROJECT_ROOT } from '../../../support/run.ts';

export const reportPath = (name) => join(PROJECT_ROOT, 'test/control-plane/code-security/findings/reports', name);
export const reportFile = (name) => readFileSync(reportPath(name));
export const report = (name) => JSON.parse(reportFile(name).toString());

/** Each result is `[rule, line, level]`. */
export function sarif(results, run = {}) {
  const resultOf = ([ruleId, startLine, level = 'error']) => ({
    ruleId,
    level,
    message: { text: `Line ${startLine} breaks a rule` },
    locations: [{ physicalLocation: { artifactLocation: { uri: 'src/app.js' }, region: { startLine } } }],
  });
  return { version: '2.1.0', runs: [{ tool: { driver: { name: 'Linter' } }, results: results.map(resultOf), ...run }] };
}

/** Each advisory is `[package, CVE, score]`. */
export function osv(advisories) {
  const packages = advisories.map(([name, id, score]) => ({
    package: { name, version: '1.0.0', ecosystem: 'npm' },
    vulnerabilities: [{ id, summary: `A flaw in ${name}` }],
    groups: [{ ids: [id], max_severity: String(score) }],
  }));
  return { results: [{ source: { path: 'package-lock.json', type: 'lockfile' }, packages }] };
}

export function sbom(...purls) {
  return { bomFormat: 'CycloneDX', specVersion: '1.6', components: purls.map((purl) => ({ name: purl, purl })) };
}

/** An organisation with a private repository `shop`, and the calls that tests make about it as its owner. */
export async function shopOn(site) {
  const org = await site.createOrg();
  const { api, forge } = org.owner;
  const { id } = await forge.call('POST', `${org.path}/repos`, { name: 'shop', private: true });
  const native = `/repos/${org.slug}/shop`;
  let files = 0;
  const shop = {
    org,
    api,
    id,
    native,
    base: (scanner) => `${org.path}/code-security/${scanner}`,
    async commit() {
      shop.tip = (await forge.call('POST', `${native}/contents/file-${++files}`, { content: 'eA==' })).commit.sha;
      return shop.tip;
    },
    submit: (scanner, sent, { target = { repo: 'shop', ref: 'main', commit: shop.tip }, by = api, ...more } = {}) =>
      by('POST', `${shop.base(scanner)}/scans`, { target, report: sent, ...more }),
    findings: async (scanner, query = '', by = api) =>
      (await by('GET', `${shop.base(scanner)}/findings?${query}`)).body.findings,
    usages: async (query = '', by = api) => (await by('GET', `${org.path}/components/usages?${query}`)).body.usages,
    async statuses(commit = shop.tip) {
      await site.runDueJobs();
      const { statuses } = await forge.call('GET', `${native}/commits/${commit}/status`);
      return Object.fromEntries((statuses ?? []).map(({ context, status }) => [context, status]));
    },
  };
  await shop.commit();
  return shop;
}
