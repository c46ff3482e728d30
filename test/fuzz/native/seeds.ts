// Well-formed inputs for each target to start from, made by git and from the pack's own examples.
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { deflateSync } from 'node:zlib';
import { compilePack } from '../../../signatures/compiler.ts';
import { compileShapes } from '../../../signatures/shapes.ts';
import { bytesOf, dice, ENCODINGS, encodedExample, MATCHING_EXAMPLES } from '../../support/prefilter.ts';
import { TEST_ENV } from '../../support/run.ts';
import { scratchFolder } from '../../support/scratch.ts';

const TYPES = ['', 'commit', 'tree', 'blob'];
const DATE = '2026-01-01T00:00:00Z';
const random = dice(1);

/** As `take_part` reads them. The last has no length. */
function parts(...list) {
  const all = list.map((part) => (typeof part === 'string' ? bytesOf(part) : part));
  const last = all.pop();
  return Buffer.concat([...all.flatMap((part) => [Buffer.from([part.length >> 8, part.length]), part]), last]);
}

function history() {
  const cwd = scratchFolder();
  const env = { ...TEST_ENV, GIT_AUTHOR_DATE: DATE, GIT_COMMITTER_DATE: DATE };
  const git = (command, input) => execFileSync('git', command.split(' '), { cwd, env, input });
  git('init --quiet --initial-branch=main');
  mkdirSync(join(cwd, 'a/b'), { recursive: true });
  const lines = Array.from({ length: 12 }, (_, number) => `line ${number} of a file that changes\n`);
  const commits = [0, 1, 2].map((round) => {
    lines.splice(4 * round, 1, `${encodedExample(random, round).slice(0, 120)}\n`);
    writeFileSync(join(cwd, 'a/b/text'), lines.join(''));
    writeFileSync(join(cwd, `a.${round}`), '', { mode: 0o755 });
    git('add --all');
    git('commit --quiet --message Edit');
    return String(git('rev-parse HEAD')).trim();
  });
  const listed = String(git('cat-file --batch-all-objects --batch-check')).trim().split('\n');
  const objects = listed
    .map((line) => line.split(' '))
    .map(([id, type]) => ({ id, type, content: git(`cat-file ${type} ${id}`) }))
    .sort((a, b) => Number(b.id === commits[0]) - Number(a.id === commits[0]));
  const pack = (options) => {
    const name = String(git(`pack-objects --quiet --all ${options} seed`, '')).trim();
    return parts(...['idx', 'pack'].map((ending) => readFileSync(join(cwd, `seed-${name}.${ending}`))));
  };
  const packs = ['--compression=0', '--compression=0 --delta-base-offset', '--index-version=2,200'].map(pack);
  return { commits, objects, packs };
}

export function makeSeeds() {
  const { commits, objects, packs } = history();
  const [old, , tip] = commits;
  const records = objects.map(({ id, type, content }) =>
    Buffer.concat([Buffer.from([TYPES.indexOf(type)]), Buffer.from(id, 'hex'), content]),
  );
  const packedRefs = Array.from({ length: 120 }, (_, number) => `${tip} refs/tags/v${100 + number}\n^${old}\n`);
  const rule = { name: 'Seed', action: 'block', specificity: 'format' };
  const shapes = compileShapes(
    compilePack('1', [
      { ...rule, id: 'one', pattern: /seed_(?:[a-z]{2}-|x){1,3}[0-9A-F]{8,12}/ },
      { ...rule, id: 'two', pattern: /other-key-\w{20}/ },
    ]),
    '0'.repeat(64),
  ).subarray(128);
  const examples = MATCHING_EXAMPLES.map((template, index) => encodedExample(random, index % 4 ? 0 : 1, template));
  return {
    objects: objects.flatMap(({ type, content }) =>
      [0, 6].map((level) => deflateSync(Buffer.concat([bytesOf(`${type} ${content.length}\0`), content]), { level })),
    ),
    deltas: [parts('0123456789'.repeat(12), '\x78\x5f\x90\x46\x05hello\x91\x64\x14')],
    packs,
    trees: [old, '0'.repeat(40)].map((from) => parts(`${from} ${tip} refs/heads/v1-gabcd\n`, ...records, '')),
    refs: ['HEAD', 'refs/loose', 'refs/tags/v207'].map((name) =>
      parts(name, 'ref: refs/tags/v150\n', `${tip}\n`, `# pack-refs with: sorted \n${packedRefs.join('')}`),
    ),
    views: Object.values(ENCODINGS).flatMap((encode) =>
      [0, 1].map((layers) => bytesOf(encode(encodedExample(random, layers)))),
    ),
    shapes: [parts(shapes, 'a seed_ab-x0123ABCD and other-key-')],
    // The edit joins two halves of a credential, takes one out, or stands beside it.
    differential: examples.map((text, index) => {
      const at = random.below(text.length);
      const [start, end] = [text.slice(0, at), text.slice(at)];
      return [parts(start, '\n!\n', '', end), parts(start, '', '\n!\n', end), parts(text, '_x', ' ', 'end\n')][
        index % 3
      ];
    }),
  };
}
