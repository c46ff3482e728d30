import { isBuiltin } from 'node:module';
import { join, posix } from 'node:path';
import type { ScriptFrame, UnknownReason } from '../verdict.ts';
import { type Checkout, type PackageFile, readPackageFile, readText } from './checkout.ts';
import { type Layout, splitSpecifier } from './layout.ts';
import { foldersUpFrom, idOf, type LockedPackage } from './lockfile.ts';
import { importsInText, readSource, type SourceFile } from './source-file.ts';

const PARALLEL_FETCHES = 8;

/** Something that stands between a finding and `unreachable`. */
export interface Doubt {
  reason: UnknownReason;
  cause: string;
  frame: ScriptFrame;
  /** The `name@version` that it is about. Without one it is about every package that the file's project has. */
  about?: string;
}

export interface Use {
  about: string;
  frame: ScriptFrame;
  subpath: string;
  names: string[];
}

export interface ImportGraphInput {
  folder: string;
  tree: string;
  checkout: Checkout;
  layout: Layout;
  /** The packages whose use is traced, as `name@version`. */
  traced: Set<string>;
  fetchPackage: (locked: LockedPackage) => Promise<string[]>;
}

/**
 * Finds every package that the repository could load, fetches it, and reads each import of a traced package. Jelly finds
 * paths but misses some without a word, so its silence counts only where this finds nothing either.
 */
export class ImportGraph {
  readonly doubts: Doubt[] = [];
  readonly uses: Use[] = [];
  /** For each package that may be loaded, the packages that may load it. */
  readonly loaders = new Map<LockedPackage, Set<LockedPackage>>();
  private readonly importsBy = new Map<LockedPackage | undefined, Map<LockedPackage, ScriptFrame>>();
  private readonly fetched = new Map<LockedPackage, Promise<string[]>>();

  constructor(private readonly input: ImportGraphInput) {}

  async run(): Promise<void> {
    const { folder, checkout } = this.input;
    for (const file of checkout.sources) this.readOwnSource(file, await readText(join(folder, file)));
    for (const file of checkout.embedding) this.readEmbedded(file, await readText(join(folder, file)));
    for (const [path, packageFile] of checkout.packageFiles) await this.readOwnPackageFile(path, packageFile);
    for (let done = 0; done < this.loaders.size; ) {
      const wave = [...this.loaders.keys()].slice(done);
      done += wave.length;
      const waiting = wave.values();
      const work = async (): Promise<void> => {
        for (const locked of waiting) await this.readDependency(locked);
      };
      await Promise.all(Array.from({ length: PARALLEL_FETCHES }, work));
    }
  }

  /** For each `name@version` that is imported, the shortest chain of imports from the repository. */
  importChains(): Map<string, ScriptFrame[]> {
    const chains = new Map<LockedPackage | undefined, ScriptFrame[]>([[undefined, []]]);
    const byId = new Map<string, ScriptFrame[]>();
    for (const [importer, chain] of chains) {
      if (importer && !byId.has(idOf(importer))) byId.set(idOf(importer), chain);
      for (const [locked, frame] of this.importsBy.get(importer) ?? []) {
        if (!chains.has(locked)) chains.set(locked, [...chain, frame]);
      }
    }
    return byId;
  }

  private fetch(locked: LockedPackage): Promise<string[]> {
    if (locked.needsNoFetch) return Promise.resolve([]);
    if (!this.fetched.has(locked)) {
      const failed = ({ message }: Error): string[] => {
        this.doubts.push({ reason: 'build_failed', cause: message, frame: { file: locked.path, line: 1 } });
        return [];
      };
      this.fetched.set(locked, this.input.fetchPackage(locked).catch(failed));
    }
    return this.fetched.get(locked)!;
  }

  private find(file: string, specifier: string): LockedPackage | undefined {
    const name = splitSpecifier(specifier)?.name;
    const found = name && !isBuiltin(specifier) ? this.input.layout.resolve(file, name) : undefined;
    return found === 'workspace' ? undefined : found;
  }

  private load(locked: LockedPackage, by?: LockedPackage, importedAt?: ScriptFrame): void {
    if (!this.loaders.has(locked)) this.loaders.set(locked, new Set());
    if (by) this.loaders.get(locked)!.add(by);
    if (!this.importsBy.has(by)) this.importsBy.set(by, new Map());
    const imports = this.importsBy.get(by)!;
    if (importedAt && !imports.has(locked)) imports.set(locked, importedAt);
  }

  /** The package may be loaded in a way that cannot be followed. */
  private loadUnseen(frame: ScriptFrame, specifier: string, reason: UnknownReason, cause: string): void {
    const locked = this.find(frame.file, specifier);
    if (!locked) return;
    this.load(locked);
    this.doubts.push({ reason, cause, frame, about: idOf(locked) });
  }

  private traceImports(file: string, { imports }: SourceFile, owner?: LockedPackage): void {
    for (const { specifier, line, trace } of imports) {
      const locked = this.find(file, specifier);
      if (!locked || locked === owner || !this.input.traced.has(idOf(locked))) continue;
      const [about, frame] = [idOf(locked), { file, line, ...(owner && { package: idOf(owner) }) }];
      const { names, isDynamic } = trace();
      this.uses.push({ about, frame, subpath: splitSpecifier(specifier)!.subpath, names: [...names] });
      const cause = 'the package is handed on, or its function is chosen at run time';
      if (isDynamic) this.doubts.push({ reason: 'dynamic_code', cause, frame, about });
    }
  }

  private isMissing(file: string, specifier: string): boolean {
    const { layout, checkout } = this.input;
    const name = splitSpecifier(specifier)?.name;
    if (!name || isBuiltin(specifier) || layout.resolve(file, name)) return false;
    if (layout.resolve(file, `@types/${name}`)) return false;
    return !foldersUpFrom(posix.dirname(file)).some((folder) => checkout.packageFiles.get(folder)?.name === name);
  }

  private readOwnSource(file: string, text: string): void {
    const doubt = (reason: UnknownReason, cause: string, line: number) =>
      this.doubts.push({ reason, cause, frame: { file, line } });
    const source = readSource(text);
    if (!source) return void doubt('build_failed', 'the file does not parse', 1);
    if (source.dynamicLine) doubt('dynamic_code', 'code is evaluated or chosen at run time', source.dynamicLine);
    for (const { specifier, line } of source.imports) {
      const locked = this.find(file, specifier);
      if (locked) this.load(locked, undefined, { file, line });
      else if (this.isMissing(file, specifier)) doubt('build_failed', 'an imported package is in no lockfile', line);
    }
    this.traceImports(file, source);
    for (const string of source.strings) {
      // Express loads the template engine that a view's extension names.
      for (const name of [string, posix.extname(string).slice(1)]) {
        this.loadUnseen({ file, line: 1 }, name, 'dynamic_code', 'a string names the package');
      }
    }
  }

  private readEmbedded(file: string, text: string): void {
    const inScriptTags = [...text.matchAll(/node_modules\/[^'"\s]+/g)].map(([specifier]) => ({ specifier, line: 1 }));
    for (const { specifier, line } of [...importsInText(text), ...inScriptTags]) {
      this.loadUnseen({ file, line }, specifier, 'build_failed', 'the engine cannot read this kind of file');
    }
  }

  private async readOwnPackageFile(folder: string, packageFile: PackageFile): Promise<void> {
    const frame = { file: posix.join(folder, 'package.json'), line: 1 };
    for (const [, target] of JSON.stringify(packageFile.imports ?? {}).matchAll(/"([^"]+)"/g)) {
      this.loadUnseen(frame, target!, 'dynamic_code', 'the package is imported under another name');
    }
    const words = new Set(
      Object.values(packageFile.scripts).flatMap((script) => String(script).match(/[\w@/.-]+/g) ?? []),
    );
    for (const name of Object.keys({ ...packageFile.dependencies, ...packageFile.devDependencies })) {
      const locked = this.find(frame.file, name);
      if (!locked || words.size === 0) continue;
      if (locked.hasProgram) await this.fetch(locked);
      const { bin = {} } = (await readPackageFile(join(this.input.tree, locked.path, 'package.json'))) ?? {};
      const programs = typeof bin === 'string' ? [posix.basename(name)] : Object.keys(bin);
      const isRun = [...words].some((word) => programs.includes(word) || splitSpecifier(word)?.name === name);
      if (isRun) this.loadUnseen(frame, name, 'engine_no_match', 'a script runs the package');
    }
  }

  private async readDependency(owner: LockedPackage): Promise<void> {
    const { tree, traced } = this.input;
    const files = await this.fetch(owner);
    const frameAt = (file: string, line = 1): ScriptFrame => ({ file, line, package: idOf(owner) });
    const packagePath = posix.join(owner.path, 'package.json');
    const { dependencies, optionalDependencies, peerDependencies } =
      (await readPackageFile(join(tree, packagePath))) ?? {};
    const names = Object.keys({ ...dependencies, ...optionalDependencies, ...peerDependencies });
    const declared = new Set(names.flatMap((name) => this.find(packagePath, name) ?? []));
    for (const locked of declared) this.load(locked, owner);

    for (const file of files) {
      const text = await readText(join(tree, file));
      const tracedHere = new Set<string>();
      for (const { specifier, line, isComment } of importsInText(text)) {
        const locked = this.find(file, specifier);
        if (!locked || locked === owner || isComment) continue;
        // An undeclared package may be loaded too, but is more often an example's or a test's.
        this.load(locked, owner, declared.has(locked) ? frameAt(file, line) : undefined);
        if (traced.has(idOf(locked))) tracedHere.add(idOf(locked));
      }
      if (tracedHere.size === 0) continue;
      const source = readSource(text);
      if (source) this.traceImports(file, source, owner);
      for (const about of tracedHere) {
        const frame = frameAt(file, source?.dynamicLine);
        if (!source) this.doubts.push({ reason: 'build_failed', cause: 'the file does not parse', frame, about });
        if (!source?.dynamicLine) continue;
        this.doubts.push({ reason: 'dynamic_code', cause: 'code is evaluated or chosen at run time', frame, about });
      }
    }
    for (const locked of declared) {
      if (!traced.has(idOf(locked)) || this.importsBy.get(owner)?.has(locked)) continue;
      const cause = 'a dependency needs the package and has no plain import of it';
      this.doubts.push({ reason: 'dynamic_code', cause, frame: frameAt(packagePath), about: idOf(locked) });
    }
  }
}
