import { ruleSetOf } from '../../../../hooks/policy/operator-rules.ts';
import { NOTICE_TEXTS } from '../../../../signatures/limits.ts';
import { CLEAN, type Verdict } from './scanner.ts';

const MOST_NAMED = 5;
const LONGEST_PATH = 200;

const { scanner, actionOf } = ruleSetOf(process.argv[2]!);

/** A path may itself hold a credential. */
function shown(member: string): string {
  const holdsOne = scanner.scan(Buffer.from(member)).matches.length > 0;
  return holdsOne ? 'a file whose name is withheld' : member.slice(-LONGEST_PATH);
}

function listed<Item>(items: Item[], describe: (item: Item) => string): string {
  const more = items.length > MOST_NAMED ? `, and ${items.length - MOST_NAMED} more` : '';
  return items.slice(0, MOST_NAMED).map(describe).join(', ') + more;
}

async function verdictOn(content: AsyncIterable<Buffer>): Promise<Verdict> {
  const file = scanner.open();
  for await (const piece of content) file.write(piece);
  file.end();
  const { matches, notices } = file.result();
  const blocking = matches.filter(({ rule }) => actionOf(rule) === 'block');
  if (blocking.length) {
    const detail = listed(
      blocking,
      ({ rule, member, line }) => `${rule.id} at ${member ? `${shown(member)}:` : 'line '}${line}`,
    );
    return { status: 'found', detail };
  }
  if (!notices.length) return CLEAN;
  const detail = listed(notices, ({ reason, member }) => `${member ? shown(member) : 'it'} (${NOTICE_TEXTS[reason]})`);
  return { status: 'unscannable', detail: `the credential scan cannot read ${detail}` };
}

process.stdout.write(JSON.stringify(await verdictOn(process.stdin)));
