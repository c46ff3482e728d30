import { type ParserPlugin, parse } from '@babel/parser';

/** A node of Babel's tree, with its place in it. */
export interface Syntax {
  type: string;
  loc: { start: { line: number } };
  parent: Syntax;
  /** The parent's field that holds it. */
  role: string;
  name?: string;
  [field: string]: unknown;
}

const DIALECTS: ParserPlugin[][] = [['typescript'], ['typescript', 'jsx'], ['flow', 'jsx']];

const isSyntax = (value: unknown): value is Syntax => typeof (value as Syntax | null)?.type === 'string';

export const child = (node: Syntax, field: string): Syntax => node[field] as Syntax;
export const children = (node: Syntax, field: string): Syntax[] => (node[field] as Syntax[] | undefined) ?? [];

export const isCall = ({ type }: Syntax): boolean => /^((Optional)?Call|New)Expression$/.test(type);
export const isMember = ({ type }: Syntax): boolean => type.endsWith('MemberExpression');
export const isCalled = ({ role }: Syntax): boolean => ['callee', 'tag', 'name'].includes(role);

/** The text of a string that is known without running anything. */
export function textOf(node: Syntax | undefined): string | undefined {
  if (node?.type === 'StringLiteral') return node.value as string;
  if (node?.type !== 'TemplateLiteral' || children(node, 'expressions').length > 0) return undefined;
  return (children(node, 'quasis')[0]!.value as { cooked: string }).cooked;
}

/** The name in `a.name`, `a['name']` or `{ name: a }`; undefined when it is computed. */
export function keyOf(node: Syntax): string | undefined {
  const key = child(node, isMember(node) ? 'property' : 'key') as Syntax | undefined;
  if (key?.type === 'NumericLiteral') return String(key.value);
  return textOf(key) ?? (node.computed ? undefined : (key?.name as string | undefined));
}

/** Every node of a file, or undefined when it is no JavaScript or TypeScript. */
export function parseNodes(text: string): Syntax[] | undefined {
  for (const dialect of DIALECTS) {
    let program: unknown;
    try {
      const plugins: ParserPlugin[] = [...dialect, 'decorators-legacy', 'exportDefaultFrom'];
      ({ program } = parse(text, { sourceType: 'unambiguous', errorRecovery: true, attachComment: false, plugins }));
    } catch {
      continue;
    }
    const nodes = [program as Syntax];
    for (const parent of nodes) {
      for (const [role, value] of Object.entries(parent)) {
        if (role === 'parent') continue;
        for (const node of [value].flat()) if (isSyntax(node)) nodes.push(Object.assign(node, { parent, role }));
      }
    }
    return nodes;
  }
  return undefined;
}
