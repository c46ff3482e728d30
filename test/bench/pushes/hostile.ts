import { expandExample, seededRandom } from '../../../signatures/examples.ts';
import { RULES } from '../../../signatures/rules/index.ts';
import { Random } from '../accuracy/random.ts';

/** Several times the longest match, so that nothing learnt about one stretch serves for the next. */
const BLOCK_BYTES = 400_000;
const KEYWORDS = 'aws datadog twilio splunk algolia cloudflare discord azdo fb_ totp vault okta curl mistral'.split(
  ' ',
);
const PREFIXES = 'glcbt- glpat- CFPAT- GOCSPX- sq0atp- ops_eyJ sk-proj- wandb_v1_ xoxd- eyJ hvs.'.split(' ');
const LABELS = ['', 'RSA ', 'EC ', 'OPENSSH ', 'ENCRYPTED '];

const STAND_INS = [
  '${{az:8}}',
  'your-{az:5}-key',
  '<{az:9}>',
  '{alnum:6}xxxxxxxx',
  'example{digits:6}',
  'changeme{az:3}',
];

/** `Random` calls a cipher for each choice, which would take longer than the benchmark. */
class QuickRandom extends Random {
  #next = seededRandom(1);

  between(least, most) {
    return least + Math.floor(this.#next() * (most - least + 1));
  }
}

/** A maker of text out of pieces, which `piece` gives for a source of randomness and its place in the text. */
function pieces(piece) {
  return (bytes) => {
    const random = new QuickRandom('');
    let block = '';
    while (block.length < BLOCK_BYTES) block += piece(random, block.length / BLOCK_BYTES);
    return Buffer.alloc(bytes, block, 'latin1');
  };
}

/** Each of the choices in turn, for an equal stretch. */
const inTurn = (choices, place) => choices[Math.floor(place * choices.length)];

const encoded = (make, encode) => (bytes) => Buffer.alloc(bytes, encode(make(BLOCK_BYTES).toString('latin1')));
const base64 = (text) => Buffer.from(text, 'latin1').toString('base64');

const passwords = pieces((random) => random.fill(`password=${random.pick(['{az:8-12}', 'secret{digits:3}'])}\n`));
const keywords = pieces((random, place) => inTurn(KEYWORDS, place) + random.fill(random.pick([' ', '=', '_{az:2} '])));

/** Without those that hold a key pair, which is slow to make. */
const examplesOf = (kind) => RULES.flatMap(({ examples }) => examples[kind]).filter((each) => !each.includes('{{key:'));
const [MATCHES, IGNORES] = [examplesOf('matches'), examplesOf('ignores')];
const anyOf = (examples, random) => expandExample(random.pick(examples), random.between(0, 1e9));

/** The rules' examples, cut off too early to be credentials. */
const nearMisses = pieces((random) => {
  const example = anyOf(MATCHES, random);
  return `${example.slice(0, Math.min(40, example.length / 2))}\n`;
});

/** Makers of the texts that cost the scanner most. */
export const HOSTILE_TEXTS = {
  'repeated prefixes': pieces((random, place) => inTurn(PREFIXES, place) + random.fill('{alnum:0-3}')),
  'repeated keywords': keywords,
  'mixed keywords': pieces((random) => random.fill(`${random.pick(KEYWORDS)} key = {alnum:4-12}\n`)),
  'password lines': passwords,
  'near-miss tokens': nearMisses,
  'placeholders of every rule': pieces((random) => `${anyOf(IGNORES, random)}\n`),
  'placeholders on one line': pieces((random) => `"password":"${random.fill(random.pick(STAND_INS))}",`),
  'PEM labels': pieces((random) => random.fill(`-----BEGIN ${random.pick(LABELS)}PRIVATE KEY-----\n{az:1-20}\n`)),
  'URLs with logins': pieces((random) => random.fill('postgres://app:{az:6-9}@localhost/{az:3}\n')),
  'password lines in base64': encoded(passwords, (text) => base64(text).replace(/.{76}/g, '$&\n')),
  'near misses in short base64': encoded(nearMisses, (text) => text.split('\n').map(base64).join('\n')),
  'percent escapes': encoded(nearMisses, (text) => text.replace(/[!-~]/g, (c) => `%${c.charCodeAt(0).toString(16)}`)),
  'JSON escapes on one line': encoded(nearMisses, (text) => JSON.stringify(JSON.stringify(text))),
  'escaped passwords, each a warning': encoded(passwords, (text) => text.replaceAll('\n', '%5Cn\n')),
  'password lines in UTF-16': encoded(passwords, (text) => Buffer.from(text, 'utf16le')),
};

/** Every kind in equal shares. */
export function mixedHostileText(bytes) {
  const makers = Object.values(HOSTILE_TEXTS);
  return Buffer.concat(
    makers.map((make) => make(Math.ceil(bytes / makers.length))),
    bytes,
  );
}
