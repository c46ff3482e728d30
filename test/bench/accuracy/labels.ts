import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import picomatch from 'picomatch';
import { parse } from 'yaml';
import { z } from 'zod';
import { PROJECT_ROOT } from '../../support/run.ts';

const text = z.string().min(1);
// YAML reads a bare `false` as a boolean.
const verdict = z.union([z.literal(['real', 'lookalike', 'false']), z.literal(false).transform(String)]);
const LABEL_FILE = z.record(text, z.array(z.tuple([text, text, verdict, text])));

export const committedLabels = () => readFileSync(join(PROJECT_ROOT, 'test/bench/accuracy/labels.yaml'), 'utf8');

/** Gives a function from a block to its `{ verdict, reason }`. */
export function classifier(yaml) {
  const parsed = LABEL_FILE.safeParse(parse(yaml) ?? {});
  if (!parsed.success) throw new Error(`labels.yaml is not valid:\n${z.prettifyError(parsed.error)}`);
  const fits = (value, glob) => picomatch.isMatch(value, glob, { dot: true });
  return (block) => {
    const isAt = (place) => fits(block.path, place) || place === `${block.path}:${block.line}`;
    const label = parsed.data[block.package]?.find(([place, rule]) => isAt(place) && fits(block.rule, rule));
    return label ? { verdict: label[2], reason: label[3] } : { verdict: 'unlabelled' };
  };
}
