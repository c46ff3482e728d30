import { z } from 'zod';
import { licenceOf } from './licences.ts';
import { type Package, packageNamed, packageOf } from './purl.ts';
import { type ReadOptions, ReportError } from './report.ts';
import { listOf, optionalText, type Reading, severityOfWord, shaped } from './shape.ts';
import { vulnerable } from './vulnerable.ts';

const identifier = z.object({ PURL: optionalText }).nullish();

const schema = z.object({
  SchemaVersion: z.literal(2, 'only version 2 is read'),
  Results: listOf(
    z.object({
      Target: z.string(),
      Class: optionalText,
      Vulnerabilities: listOf(
        z.object({
          VulnerabilityID: z.string().min(1),
          VendorIDs: listOf(z.string()),
          PkgName: z.string(),
          PkgPath: optionalText,
          PkgIdentifier: identifier,
          InstalledVersion: optionalText,
          FixedVersion: optionalText,
          Severity: optionalText,
          Title: optionalText,
          Description: optionalText,
          PrimaryURL: optionalText,
        }),
      ),
      Packages: listOf(
        z.object({ Name: optionalText, Version: optionalText, Identifier: identifier, Licenses: listOf(z.string()) }),
      ),
    }),
  ),
});

function packageFrom(purl: string | null | undefined, name: string, version?: string | null): Package {
  return (purl && packageOf(purl)) || packageNamed('generic', name, version);
}

/** The format does not say which of Trivy's scanners ran, so a report that finds nothing is judged by its signs. */
function doubtAbout(
  document: object,
  { Results }: z.output<typeof schema>,
  { scanner }: ReadOptions,
): string | undefined {
  if (Results.some(({ Vulnerabilities }) => Vulnerabilities.length > 0)) return undefined;
  const classes = Results.map(({ Class }) => Class ?? '');
  const isOfOtherThings = classes.length > 0 && classes.every((name) => /^(secret|config|license)/.test(name));
  if (!('Results' in document) || isOfOtherThings) return 'shows no lockfile or package that Trivy read';
  if (scanner === 'licenses' || !classes.some((name) => name.startsWith('license'))) return undefined;
  return 'is of a licence scan, with no sign that Trivy also ran with --scanners vuln';
}

export function readTrivy(document: unknown, options: ReadOptions): Reading {
  const parsed = shaped('Trivy JSON', schema, document);
  const doubt = !options.isVouchedFor && doubtAbout(document as object, parsed, options);
  if (doubt) throw new ReportError(`${doubt}: give outcome=complete if it is a clean scan`);
  const { Results } = parsed;
  const findings = Results.flatMap(({ Target, Class, Vulnerabilities }) =>
    Vulnerabilities.map((one) =>
      vulnerable(
        packageFrom(one.PkgIdentifier?.PURL, one.PkgName, one.InstalledVersion),
        [one.VulnerabilityID, ...one.VendorIDs],
        {
          severity: severityOfWord(one.Severity) ?? 'unknown',
          title: one.Title,
          message: one.Description,
          url: one.PrimaryURL,
          fixed_version: one.FixedVersion,
          paths: Class === 'os-pkgs' ? [] : [one.PkgPath ?? Target],
        },
      ),
    ),
  );
  const components = Results.flatMap(({ Target, Packages }) =>
    Packages.filter(({ Name }) => Name).map(({ Name, Version, Identifier, Licenses }) => ({
      ...packageFrom(Identifier?.PURL, Name!, Version),
      licence: licenceOf(Licenses),
      licence_source: null,
      is_direct: null,
      paths: [Target],
    })),
  );
  const isSilent = !findings.length && !options.isVouchedFor;
  return {
    tool: 'trivy',
    findings,
    merelyListed: isSilent ? components.map(({ name, version }) => `${name}@${version}`) : undefined,
    // Without --list-all-pkgs it lists none, which is not the same as there being none.
    components: components.length || !Results.length ? components : undefined,
  };
}
