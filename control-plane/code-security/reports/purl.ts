import { PackageURL } from 'packageurl-js';

export interface Package {
  purl: string;
  ecosystem: string;
  name: string;
  version: string | null;
}

/** In these the namespace is the distribution, and no part of the package's name. */
const SYSTEM_TYPES = new Set(['deb', 'rpm', 'apk', 'alpm']);

/** One spelling for each package version. Qualifiers go, since each tool adds its own. Undefined if it is no purl. */
export function packageOf(purl: string): Package | undefined {
  try {
    const { type, namespace, name, version } = PackageURL.fromString(purl.trim());
    const isPrefixed = namespace && !SYSTEM_TYPES.has(type);
    return {
      purl: new PackageURL(type, namespace, name, version).toString(),
      ecosystem: type,
      name: isPrefixed ? `${namespace}${type === 'maven' ? ':' : '/'}${name}` : name,
      version: version ?? null,
    };
  } catch {
    return undefined;
  }
}

/** For a report that names a package without a purl. */
export function packageNamed(ecosystem: string, name: string, version?: string | null): Package {
  const path = name.split(ecosystem === 'maven' ? ':' : '/').map(encoded);
  const purl = `pkg:${ecosystem}/${path.join('/')}${version ? `@${encoded(version)}` : ''}`;
  return { purl: packageOf(purl)?.purl ?? purl, ecosystem, name, version: version || null };
}

function encoded(text: string): string {
  return encodeURIComponent(Buffer.from(text).toString());
}
