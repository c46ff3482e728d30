export interface PackageName {
  /** As OSV spells it: `npm`, `Go`, `Debian:12`. */
  ecosystem: string;
  name: string;
}

export function baseEcosystem(ecosystem: string): string {
  return ecosystem.split(':')[0]!;
}

/** Equal for any two names that an ecosystem may treat as one. It only picks candidates: osv-scanner decides. */
export function packageKey({ ecosystem, name }: PackageName): string {
  return `${baseEcosystem(ecosystem)}/${name.toLowerCase().replace(/[^a-z\d@/]+/g, '-')}`.slice(0, 200);
}
