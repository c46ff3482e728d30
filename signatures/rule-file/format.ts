import { type Document, LineCounter, parseDocument } from 'yaml';
import { z } from 'zod';

function expecting(what: string): { error: (issue: { input?: unknown }) => string } {
  return { error: ({ input }) => (input === undefined || input === null ? 'is missing' : `must be ${what}`) };
}

function oneOf<const Word extends string>(...words: [Word, ...Word[]]): z.ZodType<Word> {
  const error = expecting(`one of ${words.join(', ')}`);
  return z.string(error).trim().toLowerCase().pipe(z.enum(words, error));
}

function fields<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape, z.core.$strict> {
  const known = Object.keys(shape).join(', ');
  return z.strictObject(shape, {
    error: (issue) =>
      issue.code === 'unrecognized_keys'
        ? `has no field ${issue.keys.join(', ')}: the fields are ${known}`
        : expecting(`a mapping with the fields ${known}`).error(issue),
  });
}

const text = z.string(expecting('text: put it in single quotes')).min(1, 'must not be empty');
const texts = z.preprocess(
  (given) => (typeof given === 'string' ? [given] : given),
  z.array(text, expecting('a list')),
);

const RULE = fields({
  id: text.regex(/^[a-z0-9][a-z0-9_-]{0,63}$/, 'must be up to 64 lower-case letters, digits, hyphens and underscores'),
  name: text.max(100, 'must be at most 100 characters').nullish(),
  action: oneOf('block', 'warn').default('block'),
  pattern: text,
  ignore_case: z.boolean(expecting('true or false')).default(false),
  near: text.nullish(),
  not_near: text.nullish(),
  examples: fields({
    matches: texts.refine((list) => list.length > 0, 'needs at least one example'),
    ignores: texts.nullish(),
  }),
});

const FILE = fields({
  version: z.literal(1, 'must be 1').optional(),
  actions: z.record(z.string(), oneOf('block', 'warn', 'off'), expecting('a mapping of rule ids to actions')).nullish(),
  rules: z.array(RULE, expecting('a list')).nullish(),
});

const MAX_FILE_BYTES = 16 * 2 ** 20;
const TOO_DEEP = 'the file is nested too deeply to be read';

export type WrittenRule = z.infer<typeof RULE>;
export type WrittenFile = z.infer<typeof FILE>;

/** Reads YAML or JSON. A fault never quotes a line, where an example may be a real credential. */
export function parseRuleFile(source: string): WrittenFile | { faults: string[] } {
  if (Buffer.byteLength(source) > MAX_FILE_BYTES) {
    return { faults: [`the file is larger than ${MAX_FILE_BYTES / 2 ** 20} MiB`] };
  }
  const lineCounter = new LineCounter();
  const options = { lineCounter, prettyErrors: false, merge: true, logLevel: 'error' } as const;
  let document: Document;
  try {
    document = parseDocument(source.replace(/\r\n?/g, '\n'), options);
  } catch (error) {
    if (error instanceof RangeError) return { faults: [TOO_DEEP] };
    throw error;
  }
  if (document.errors.some(({ code }) => code === 'RESOURCE_EXHAUSTION')) return { faults: [TOO_DEEP] };
  const [error] = [...document.errors, ...document.warnings];
  if (error) {
    const { line, col } = lineCounter.linePos(error.pos[0]);
    const hint = error.code === 'BAD_DQ_ESCAPE' ? ': use single quotes in YAML, or double the backslash' : '';
    const cause = error.code === 'MULTIPLE_DOCS' ? 'only one document is allowed' : error.message.split(': ')[0];
    return { faults: [`line ${line}, column ${col}: not valid YAML or JSON: ${cause}${hint}`] };
  }

  let content: { rules?: { id?: unknown }[] } | null;
  try {
    content = document.toJS() as typeof content;
  } catch {
    return { faults: ['an alias (*name) cannot be resolved: put text that starts with * in single quotes'] };
  }
  if (content === null)
    return { faults: ['the file is empty: to drop all that was loaded, run forgeward rules reset'] };
  const parsed = FILE.safeParse(content);
  if (parsed.success) return parsed.data;

  const subjectOf = (path: PropertyKey[]): string => {
    const words = path.map((key) => (typeof key === 'number' ? key + 1 : String(key)));
    if (path[0] !== 'rules' || path.length < 2) return words.join('.') || 'the file';
    const id = content.rules?.[Number(path[1])]?.id;
    return `rule ${typeof id === 'string' && id ? id : words[1]}: ${words.slice(2).join('.') || 'it'}`;
  };
  return { faults: parsed.error.issues.map(({ path, message }) => `${subjectOf(path)} ${message}`) };
}
