import { isReference, type ModuleUse, traceModule } from './module-use.ts';
import { child, children, isCall, isMember, keyOf, parseNodes, type Syntax, textOf } from './syntax.ts';

export interface Import {
  specifier: string;
  line: number;
}

export interface SourceFile {
  imports: (Import & { trace: () => ModuleUse })[];
  /** Other strings: a framework may load the package that one names. */
  strings: Set<string>;
  /** The first line that evaluates text as code or loads a module chosen at run time. */
  dynamicLine?: number;
}

const IMPORT_TEXT = /\b(?:require\s*\(|import\s*\(?|from)\s*(['"`])([^'"`\s]{1,300})\1/g;
const GLOBALS = new Set(['global', 'globalThis', 'window', 'self']);

/** A quick reading for files that are not parsed. It also finds what only looks like an import. */
export function importsInText(text: string): (Import & { isComment: boolean })[] {
  let [line, lineStart, lineEnd] = [1, 0, text.indexOf('\n')];
  return [...text.matchAll(IMPORT_TEXT)].map(({ 2: specifier, index }) => {
    for (; lineEnd !== -1 && lineEnd < index; line++)
      [lineStart, lineEnd] = [lineEnd + 1, text.indexOf('\n', lineEnd + 1)];
    return { specifier: specifier!, line, isComment: /^\s*(\*|\/\/)/.test(text.slice(lineStart, lineStart + 80)) };
  });
}

function loadsModule(node: Syntax): boolean {
  if (!isCall(node)) return false;
  const callee = child(node, 'callee');
  return callee.type === 'Import' || (isMember(callee) ? keyOf(callee) : callee.name) === 'require';
}

function specifierOf(node: Syntax): Syntax | undefined {
  if (loadsModule(node)) return children(node, 'arguments')[0];
  if (node.type === 'TSImportEqualsDeclaration') return child(child(node, 'moduleReference'), 'expression');
  return node.type.endsWith('Declaration') ? child(node, 'source') : undefined;
}

function isDynamic(node: Syntax): boolean {
  const { name, parent } = node;
  if (loadsModule(node)) return /^$|^(node:)?vm$/.test(textOf(specifierOf(node)) ?? '');
  if (node.type === 'ImportDeclaration') return /^(node:)?vm$/.test(textOf(specifierOf(node)) ?? '');
  if (isCall(node)) {
    const callee = child(node, 'callee');
    const makesRequire = (callee.name ?? keyOf(callee)) === 'createRequire';
    return makesRequire && !(parent.type === 'VariableDeclarator' && child(parent, 'id').name === 'require');
  }
  if (isMember(node)) {
    return GLOBALS.has(String(child(node, 'object').name)) && ['eval', 'Function'].includes(keyOf(node) ?? '');
  }
  if (!isReference(node)) return false;
  if (name === 'Function') return !isMember(parent) && !/^(TS|Binary)/.test(parent.type);
  if (name !== 'require') return name === 'eval';
  if (isMember(parent)) return !['main', 'resolve'].includes(keyOf(parent) ?? '');
  return node.role !== 'callee' && parent.type !== 'UnaryExpression';
}

/** Undefined when the file does not parse. */
export function readSource(text: string): SourceFile | undefined {
  const nodes = parseNodes(text);
  if (!nodes) return undefined;
  const file: SourceFile = { imports: [], strings: new Set() };
  const identifiers = new Map<string, Syntax[]>();
  const specifiers = new Set<Syntax | undefined>();
  // A parent comes before its children, so a specifier is known as one by the time it is met.
  for (const node of nodes) {
    const { name, loc } = node;
    if (typeof name === 'string') {
      if (!identifiers.has(name)) identifiers.set(name, []);
      identifiers.get(name)!.push(node);
    }
    if (isDynamic(node)) file.dynamicLine ??= loc.start.line;
    const string = textOf(node);
    if (string && !specifiers.has(node) && node.parent.type !== 'TSImportType') file.strings.add(string);
    const specifier = textOf(specifierOf(node));
    if (specifier === undefined) continue;
    specifiers.add(specifierOf(node));
    if (node.importKind === 'type' || node.exportKind === 'type') continue;
    file.imports.push({ specifier, line: loc.start.line, trace: () => traceModule(node, identifiers) });
  }
  return file;
}
