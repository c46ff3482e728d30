// The files in which people declare dependencies, as opposed to the lockfiles that tools write.
import { parse as parseToml } from 'smol-toml';
import { parse as parseYaml } from 'yaml';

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
  /** Requirements files that it takes in, from its own folder. */
  includes?: string[];
  /** Globs of the folders below it that share its lockfile. */
  members?: string[];
}

export interface ManifestFormat {
  path: RegExp;
  ecosystem: string;
  lockfiles: string[];
  /** It usually lists indirect dependencies too, and osv-scanner reads it. */
  isFlat?: boolean;
  read: (text: string, path: string) => Declarations;
}

type Table = Record<string, unknown>;

const tableOf = (value: unknown): Table => (typeof value === 'object' && value !== null ? (value as Table) : {});
const at = (value: unknown, path: string): unknown =>
  path.split('.').reduce((inner, key) => tableOf(inner)[key], value);
const textOf = (value: unknown): string | undefined => (typeof value === 'string' ? value : undefined);
const entriesAt = (value: unknown, ...paths: string[]): [string, unknown][] =>
  paths.flatMap((path) => Object.entries(tableOf(at(value, path))));
const valuesAt = (value: unknown, ...paths: string[]): unknown[] => entriesAt(value, ...paths).map(([, one]) => one);
const textsIn = (value: unknown): string[] => [value].flat(2).flatMap((one) => textOf(one) ?? []);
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
  const members = textsIn([at(manifest, 'workspaces'), at(manifest, 'workspaces.packages')]);
  return { own: textOf(at(manifest, 'name')), dependencies, members };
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

function readRequirements(text: string, path: string): Declarations {
  const lines = text.split(/\r?\n/).filter((line) => !/^\s*(#|$)/.test(line));
  const isProse = lines.some((line) => !/^\s*([-./]|[\w+]+:\/\/)/.test(line) && !requirementOf(line).length);
  if (isProse && !/(^|\/)requirements[^/]*$/i.test(path)) return { dependencies: [] };
  const includes = lines.flatMap(
    (line) => /^\s*(?:-[rc]\s*|--(?:requirement|constraint)[\s=]+)(\S+)/.exec(line)?.[1] ?? [],
  );
  return { dependencies: lines.flatMap(requirementOf), includes };
}

function readSetupScript(text: string): Declarations {
  const code = text.replace(/(^|\s)#.*/g, '');
  const list = /install_requires\s*=\s*\[((?:\s*(?:"[^"\n]*"|'[^'\n]*')\s*,?)*)\s*\]/.exec(code)?.[1];
  if (list !== undefined)
    return { dependencies: [...list.matchAll(/(["'])(.*?)\1/g)].flatMap(([, , line]) => requirementOf(line)) };
  const includes = code.match(/[\w./-]{0,100}requirements[\w./-]{0,100}\.(txt|in)\b/g) ?? [];
  return { dependencies: [], includes, isOpaque: code.includes('install_requires') && !includes.length };
}

function readSetupConfig(text: string): Declarations {
  const lines = /^install_requires *=(.*(?:\r?\n[ \t]+.*)*)/m.exec(text)?.[1] ?? '';
  const includes = /^\s*file:(.*)/
    .exec(lines)?.[1]
    ?.split(',')
    .map((name) => name.trim());
  return { dependencies: includes ? [] : lines.split('\n').flatMap(requirementOf), includes };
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
    includes: textsIn(at(manifest, 'tool.setuptools.dynamic.dependencies.file')),
    members: textsIn(at(manifest, 'tool.uv.workspace.members')),
    own: textOf(at(manifest, 'project.name') ?? at(manifest, 'tool.poetry.name')),
    dependencies: [...lists.flat().flatMap(requirementOf), ...tabled(ofPoetry, /^(?:==)?(\d[\w.]*)$/)],
  };
}

function readCargoToml(text: string): Declarations {
  const manifest = parseToml(text);
  const entries = [manifest, at(manifest, 'workspace'), ...valuesAt(manifest, 'target')].flatMap((part) =>
    entriesAt(part, 'dependencies', 'dev-dependencies', 'build-dependencies'),
  );
  // Whatever a workspace reaches by a path is a member too.
  const members = at(manifest, 'workspace') ? ['**'] : [];
  return {
    own: textOf(at(manifest, 'package.name')),
    members,
    dependencies: tabled(entries, /^=\s*(\d+\.\d+\.\d+[\w.+-]*)$/),
  };
}

function readProjectFile(text: string): Declarations {
  const elements = /<Package(?:Reference|Version)\s[^<>]{0,1000}>(?:\s*<Version>[^<]{0,100})?/g;
  const dependencies = (text.replace(/<!--.*?(-->|$)/gs, '').match(elements) ?? []).flatMap((element) => {
    const name = /\sInclude="([^"]+)"/.exec(element)?.[1];
    return name ? [{ name, version: /(?:\sVersion="|<Version>)\[?(\d[\w.+-]*)\]?(?:"|$)/.exec(element)?.[1] }] : [];
  });
  return { dependencies };
}

const COMMENTS = /(^|\s)(\/\/.*|#.*|\/\*[^]*?(\*\/|$(?![^])))/gm;

/** For a manifest that is a program: what it plainly pins, and whether it declares anything at all. */
function program(declares: RegExp, pin?: RegExp): ManifestFormat['read'] {
  return (text) => {
    const code = text.replace(COMMENTS, '$1');
    return { dependencies: pin ? matches(code, pin) : [], isOpaque: declares.test(code) };
  };
}

function readGradle(text: string, path: string): Declarations {
  const named = /group\s*[:=]\s*["']([\w.-]+)["'],\s*name\s*[:=]\s*["']([\w.-]+)["'],\s*version\s*[:=]\s*["']/g;
  const pin = /["']([\w.-]{1,100}:[\w.-]{1,100}):(\d[\w.-]*)["']/g;
  return program(/\bdependencies\s*\{/, pin)(text.replace(named, '"$1:$2:'), path);
}

const NPM = {
  ecosystem: 'npm',
  lockfiles: ['package-lock.json', 'npm-shrinkwrap.json', 'yarn.lock', 'pnpm-lock.yaml', 'bun.lock'],
};
const PYTHON = { ecosystem: 'PyPI', lockfiles: ['poetry.lock', 'uv.lock', 'pdm.lock', 'Pipfile.lock'] };
const RUBY = { ecosystem: 'RubyGems', lockfiles: ['Gemfile.lock', 'gems.locked'] };
const JAVA = { ecosystem: 'Maven', lockfiles: ['gradle.lockfile'] };

export const REQUIREMENTS: ManifestFormat = {
  ...PYTHON,
  path: /(requirements[^/]*|\/requirements\/[^/]+)\.(txt|in)$/i,
  isFlat: true,
  read: readRequirements,
};

export const FORMATS: ManifestFormat[] = [
  { ...NPM, path: /\/package\.json$/, read: readPackageJson },
  {
    ...NPM,
    path: /\/pnpm-workspace\.yaml$/,
    read: (text) => ({ dependencies: [], members: textsIn(at(parseYaml(text), 'packages')) }),
  },
  {
    ecosystem: 'npm',
    lockfiles: [],
    path: /\/deno\.jsonc?$/,
    read: program(/"(npm|jsr):/, /"npm:(@?[^@"]{1,200})@(\d+\.\d+\.\d+)"/g),
  },
  { path: /\/composer\.json$/, ecosystem: 'Packagist', lockfiles: ['composer.lock'], read: readComposerJson },
  { path: /\/Cargo\.toml$/, ecosystem: 'crates.io', lockfiles: ['Cargo.lock'], read: readCargoToml },
  REQUIREMENTS,
  { ...PYTHON, path: /\/pyproject\.toml$/, read: readPyproject },
  {
    ...PYTHON,
    path: /\/Pipfile$/,
    read: (text) => ({ dependencies: tabled(entriesAt(parseToml(text), 'packages', 'dev-packages'), PYTHON_VERSION) }),
  },
  { ...PYTHON, path: /\/setup\.py$/, read: readSetupScript },
  { ...PYTHON, path: /\/setup\.cfg$/, read: readSetupConfig },
  {
    ...PYTHON,
    path: /\/environment\.ya?ml$/,
    read: program(/^dependencies:/m, /^ +- +([\w.-]{1,100})==(\d[\w.]*)\s*$/gm),
  },
  {
    ...RUBY,
    path: /\/(Gemfile|gems\.rb)$/,
    read: program(/^ *gem\b/m, /^ *gem[ (]+["']([\w.-]+)["'], *["']=? ?(\d[\w.]*)["']/gm),
  },
  { ...RUBY, path: /\.gemspec$/, read: program(/\.add_\w*dependency/) },
  { ...JAVA, path: /\/build\.gradle(\.kts)?$/, read: readGradle },
  { ...JAVA, path: /\/build\.sbt$/, read: program(/libraryDependencies/) },
  {
    path: /(\.(cs|fs|vb)proj|\/Directory\.(Packages|Build)\.props)$/i,
    ecosystem: 'NuGet',
    lockfiles: ['packages.lock.json'],
    read: readProjectFile,
  },
  { path: /\/Package\.swift$/, ecosystem: 'SwiftURL', lockfiles: ['Package.resolved'], read: program(/\.package\(/) },
  { path: /\/Podfile$/, ecosystem: 'CocoaPods', lockfiles: ['Podfile.lock'], read: program(/^\s*pod\b/m) },
  { path: /\/mix\.exs$/, ecosystem: 'Hex', lockfiles: ['mix.lock'], read: program(/\{:\w+, *"/) },
  { path: /\/pubspec\.yaml$/, ecosystem: 'Pub', lockfiles: ['pubspec.lock'], read: program(/^\w*dependencies:/m) },
];
