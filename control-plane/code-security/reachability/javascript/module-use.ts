import { ANY_CALL } from '../affected/format.ts';
import { child, children, isCall, isCalled, isMember, keyOf, type Syntax } from './syntax.ts';

/** What one file does with a module that it imports. Scopes are not told apart, so it may say too much, never too little. */
export interface ModuleUse {
  /** Properties read from the module or from what it returns. */
  names: Set<string>;
  /** A property is chosen at run time, or the module is handed to code that might choose one. */
  isDynamic: boolean;
}

/** `result` is anything got from the module; `chosen` is a property of a result that was picked at run time. */
type Value = 'module' | 'result' | 'chosen';

const SAME_MODULE = new Set(['default', 'prototype', 'constructor', '__proto__']);
const HANDS_MODULE_ON = new Set(['then', 'runInContext', 'noConflict', 'mixin', 'valueOf']);
const CALLS = new Set(['call', 'apply', 'bind']);
const PASSES_THROUGH =
  /^(TS(As|NonNull|Satisfies|Instantiation)|TypeCast|Await|Sequence|Logical|Conditional)Expression$|^TSTypeAssertion$/;
const ONLY_LOOKS =
  /^(Expression|If)Statement$|^(Unary|Binary)Expression$|^TS(TypeQuery|TypeReference)$|^JSXClosingElement$/;
const INTEROP_HELPER = /^_+(interop(Require)?(Default|Wildcard|Namespace)\w*|import(Default|Star)|toESM)$/;

export function isReference({ type, role, parent }: Syntax): boolean {
  if (type !== 'Identifier' && type !== 'JSXIdentifier') return false;
  if (role === 'property' || role === 'key') return Boolean(parent.computed);
  if (role === 'local') return parent.type === 'ExportSpecifier';
  if (role === 'left' && parent.type.startsWith('Assignment')) return false;
  const isPattern = parent.type === 'ArrayPattern' || (role === 'value' && parent.parent.type === 'ObjectPattern');
  return !isPattern && !['id', 'params', 'param', 'imported', 'exported', 'label'].includes(role);
}

class Tracer implements ModuleUse {
  names = new Set<string>();
  isDynamic = false;
  private readonly followed = new Set<string>();

  constructor(private readonly identifiers: Map<string, Syntax[]>) {}

  lose(value: Value): void {
    if (value === 'module') this.isDynamic = true;
  }

  read(from: Value, key: string | undefined): Value {
    if (key === undefined) {
      this.lose(from);
      return 'chosen';
    }
    this.names.add(key);
    if (CALLS.has(key)) this.call(from);
    if (HANDS_MODULE_ON.has(key)) this.lose(from);
    return from === 'module' && SAME_MODULE.has(key) ? 'module' : 'result';
  }

  call(value: Value): void {
    if (value === 'module') this.names.add(ANY_CALL);
    if (value === 'chosen') this.isDynamic = true;
  }

  bind(pattern: Syntax, value: Value): void {
    if (pattern.type === 'AssignmentPattern') return this.bind(child(pattern, 'left'), value);
    if (pattern.type === 'ObjectPattern') {
      for (const property of children(pattern, 'properties')) {
        if (property.type === 'RestElement') this.bind(child(property, 'argument'), value);
        else this.bind(child(property, 'value'), this.read(value, keyOf(property)));
      }
      return;
    }
    if (pattern.type !== 'Identifier') return this.lose(value);
    const name = String(pattern.name);
    if (this.followed.has(`${value} ${name}`)) return;
    this.followed.add(`${value} ${name}`);
    for (const node of this.identifiers.get(name) ?? []) if (isReference(node)) this.follow(node, value);
  }

  follow(node: Syntax, value: Value): void {
    const { parent, role } = node;
    if (PASSES_THROUGH.test(parent.type)) return this.follow(parent, value);
    if (isMember(parent) && role === 'object') return this.follow(parent, this.read(value, keyOf(parent)));
    if (isCalled(node)) {
      this.call(value);
      return this.follow(parent, 'result');
    }
    if (parent.type === 'TSQualifiedName') return this.readQualified(parent, value);
    if (isCall(parent)) {
      const callee = child(parent, 'callee');
      if (INTEROP_HELPER.test(String(callee.name ?? keyOf(callee)))) return this.follow(parent, value);
    } else if (parent.type === 'VariableDeclarator') {
      if (parent.parent.parent.type === 'ExportNamedDeclaration') this.lose(value);
      return this.bind(child(parent, 'id'), value);
    } else if (parent.type === 'AssignmentExpression') {
      const target = child(parent, 'left');
      // A name that the file does not declare is a global, which every other file sees.
      if (!this.identifiers.get(String(target.name))?.some((each) => each.role === 'id')) this.lose(value);
      this.bind(target, value);
      return this.follow(parent, value);
    }
    if (!ONLY_LOOKS.test(parent.type)) this.lose(value);
  }

  /** Nearly always a type, but `import render = _.template` is a value. */
  private readQualified(name: Syntax, value: Value): void {
    if (name.parent.type === 'TSImportEqualsDeclaration') this.read(value, String(child(name, 'right').name));
  }
}

/** `site` is an import or export declaration, or a call of `require` or `import`. */
export function traceModule(site: Syntax, identifiers: Map<string, Syntax[]>): ModuleUse {
  const tracer = new Tracer(identifiers);
  if (isCall(site)) tracer.follow(site, 'module');
  if (site.type === 'TSImportEqualsDeclaration') tracer.bind(child(site, 'id'), 'module');
  if (site.type === 'ExportAllDeclaration' || site.isExport) tracer.lose('module');
  for (const specifier of children(site, 'specifiers')) {
    if (specifier.importKind === 'type' || specifier.exportKind === 'type') continue;
    const named = (specifier.type === 'ExportSpecifier' ? specifier.local : specifier.imported) as Syntax | undefined;
    const value = named ? tracer.read('module', String(named.name ?? named.value)) : 'module';
    if (site.type === 'ImportDeclaration') tracer.bind(child(specifier, 'local'), value);
    else tracer.lose(value);
  }
  return tracer;
}
