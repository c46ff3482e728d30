// The files in which people declare dependencies, as opposed to the lockfiles that tools write.
import { parse as parseToml } from 'smol-toml';

export interface Declared {
  name: string;
  /** Only if exactly one is allowed. */
  version?: string;
}

export interface Declarations {
  /** The package that the manifest describes. */
  own?: string;
  dependencies: Declared[];
  /** It is a program, which may declare more than can be read from it. */
  isOpaque?: boolean;
}

export interface ManifestFormat {
  path: RegExp;
  ecosystem: string;
  lockfiles: string[];
  /** It usually lists indirect dependencies too, and osv-scanner reads it. */
  isFlat?: boolean;
  read: (text: string) => Declarations;
}

type Table = Record<string, unknown>;

const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});
const at = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => tableOf(inner)[key], value);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const entriesAt = (value: unknown, ...paths: string[]): [string, unknown][] =>
  paths.flatMap((path) => Object.entries(tableOf(at(value, path))));
const valuesAt = (value: unknown, ...paths: string[]): unknown[] => entriesAt(value, ...paths).map(([, one]) => one);
const matches = (text: string, pattern: RegExp): Declared[] =>
  [...text.matchAll(pattern)].map(([, name, version]) => ({ name: name!, version }));

const SEMVER = /^=?\s*v?(\d+\.\d+\.\d+(?:[-+][\w.+-]+)?)$/;
const PYTHON_VERSION = /^===?\s*(\d[\w.!+-]*)$/;

function readPackageJson(text: string): Declarations {
  const manifest: unknown = JSON.parse(text);
  const dependencies = entriesAt(manifest, 'dependencies', 'devDependencies', 'optionalDependencies').flatMap(
    ([alias, given]) => {
      const wanted = textOf(given)?.trim() ?? '';
      if (/^((workspace|file|link|portal):|\.{0,2}\/)/.test(wanted)) return [];
      const [, name = alias, range = wanted] = /^npm:(@?[^@]+)@?(.*)/.exec(wanted) ?? [];
      return [{ name, version: SEMVER.exec(range)?.[1] }];
    },
  );
  return { own: textOf(at(manifest, 'name')), dependencies };
}

function readComposerJson(text: string): Declarations {
  const manifest: unknown = JSON.parse(text);
  // A name without a vendor is PHP itself or an extension.
  const required = entriesAt(manifest, 'require', 'require-dev').filter(([name]) => name.includes('/'));
  const dependencies = required.map(([name, range]) => ({ name, version: SEMVER.exec(textOf(range) ?? '')?.[1] }));
  return { own: textOf(at(manifest, 'name')), dependencies };
}

function requirementOf(line: unknown): Declared[] {
  const bare = textOf(line)?.replace(/\s--.*|[;#\\].*/s, '') ?? '';
  const [, name, range = ''] = /^\s*([a-z\d][\w.-]*)\s*(?:\[[^\]]*\])?\s*($|[=<>~!@(].*)/is.exec(bare) ?? [];
  return name ? [{ name, version: PYTHON_VERSION.exec(range.replace(/[()]/g, '').trim())?.[1] }] : [];
}

/** Poetry, Pipenv and Cargo give a range, or a table with one. One with a path is in the repository. */
function tabled(entries: [string, unknown][], exact: RegExp): Declared[] {
  return entries
    .filter(([name, given]) => name !== 'python' && !at(given, 'path') && !at(given, 'workspace'))
    .map(([name, given]) => ({
      name: textOf(at(given, 'package')) ?? name,
      version: exact.exec(textOf(given) ?? textOf(at(given, 'version')) ?? '')?.[1],
    }));
}

function readPyproject(text: string): Declarations {
  const manifest = parseToml(text);
  const lists = [
    at(manifest, 'project.dependencies'),
    ...valuesAt(manifest, 'project.optional-dependencies', 'dependency-groups'),
  ];
  const groups = [at(manifest, 'tool.poetry'), ...valuesAt(manifest, 'tool.poetry.group')];
  const ofPoetry = groups.flatMap((group) => entriesAt(group, 'dependencies', 'dev-dependencies'));
  return {
    own: textOf(at(manifest, 'project.name') ?? at(manifest, 'tool.poetry.name')),
    dependencies: [...lists.flat().flatMap(requirementOf), ...tabled(ofPoetry, /^(?:==)?(\d[\w.]*)$/)],
  };
}

function readCargoToml(text: string): Declarations {
  const manifest = parseToml(text);
  const entries = [manifest, at(manifest, 'workspace'), ...valuesAt(manifest, 'target')].flatMap((part) =>
    entriesAt(part, 'dependencies', 'dev-dependencies', 'build-dependencies'),
  );
  return { own: textOf(at(manifest, 'package.name')), dependencies: tabled(entries, /^=\s*(\d+\.\d+\.\d+[\w.+-]*)$/) };
}

function readProjectFile(text: string): Declarations {
  const tags = text.match(/<Package(?:Reference|Version)\s[^<>]{0,1000}>/g) ?? [];
  const dependencies = tags.flatMap((tag) => {
    const name = /\sInclude="([^"]+)"/.exec(tag)?.[1];
    return name ? [{ name, version: /\sVersion="\[?(\d[\w.+-]*)\]?"/.exec(tag)?.[1] }] : [];
  });
  return { dependencies };
}

/** For a manifest that is a program: what it plainly pins, and whether it declares anything at all. */
const program =
  (declares: RegExp, pin?: RegExp) =>
  (text: string): Declarations => ({ dependencies: pin ? matches(text, pin) : [], isOpaque: declares.test(text) });

const PYTHON = { ecosystem: 'PyPI', lockfiles: ['poetry.lock', 'uv.lock', 'pdm.lock', 'Pipfile.lock'] };
const RUBY = { ecosystem: 'RubyGems', lockfiles: ['Gemfile.lock', 'gems.locked'] };
const JAVA = { ecosystem: 'Maven', lockfiles: ['gradle.lockfile'] };

export const FORMATS: ManifestFormat[] = [
  {
    path: /\/package\.json$/,
    ecosystem: 'npm',
    lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'],
    read: readPackageJson,
  },
  { path: /\/composer\.json$/, ecosystem: 'Packagist', lockfiles: ['composer.lock'], read: readComposerJson },
  { path: /\/Cargo\.toml$/, ecosystem: 'crates.io', lockfiles: ['Cargo.lock'], read: readCargoToml },
  {
    ...PYTHON,
    path: /(requirements[^/]*|\/requirements\/[^/]+)\.(txt|in)$/,
    isFlat: true,
    read: (text) => ({ dependencies: text.split(/\r?\n/).flatMap(requirementOf) }),
  },
  { ...PYTHON, path: /\/pyproject\.toml$/, read: readPyproject },
  {
    ...PYTHON,
    path: /\/Pipfile$/,
    read: (text) => ({ dependencies: tabled(entriesAt(parseToml(text), 'packages', 'dev-packages'), PYTHON_VERSION) }),
  },
  {
    ...PYTHON,
    path: /\/setup\.(py|cfg)$/,
    read: program(/install_requires(?!\s*=\s*\[\s*\])/, /(?:["']|^ +)([\w.-]{1,100})==(\d[\w.]*)(?:["']|$)/gm),
  },
  {
    ...RUBY,
    path: /\/(Gemfile|gems\.rb)$/,
    read: program(/^ *gem\b/m, /^ *gem[ (]+["']([\w.-]+)["'], *["']=? ?(\d[\w.]*)["']/gm),
  },
  { ...RUBY, path: /\.gemspec$/, read: program(/\.add_\w*dependency/) },
  {
    ...JAVA,
    path: /\/build\.gradle(\.kts)?$/,
    read: program(/\bdependencies\s*\{/, /["']([\w.-]{1,100}:[\w.-]{1,100}):(\d[\w.-]*)["']/g),
  },
  { ...JAVA, path: /\/build\.sbt$/, read: program(/libraryDependencies/) },
  {
    path: /(\.(cs|fs|vb)proj|\/Directory\.Packages\.props)$/,
    ecosystem: 'NuGet',
    lockfiles: ['packages.lock.json'],
    read: readProjectFile,
  },
  { path: /\/mix\.exs$/, ecosystem: 'Hex', lockfiles: ['mix.lock'], read: program(/\{:\w+, *"/) },
  { path: /\/pubspec\.yaml$/, ecosystem: 'Pub', lockfiles: ['pubspec.lock'], read: program(/^\w*dependencies:/m) },
];
