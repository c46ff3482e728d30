// What clients and the forge send over HTTP.
import assert from 'node:assert/strict';
import { isIP } from 'node:net';
import { Readable } from 'node:stream';
import { buffer } from 'node:stream/consumers';
import fc from 'fast-check';
import { z } from 'zod';
import { signedAmount } from '../../control-plane/partner-programme/billing/money.ts';
import { isNestedDeeperThan } from '../../control-plane/platform/core/json-nesting.ts';
import { sameCompanyAs } from '../../control-plane/partner-programme/deals/company.ts';
import { matchesPattern } from '../../control-plane/identity/federation/matching.ts';
import { imageInput } from '../../control-plane/code-security/findings/names.ts';
import { imageOf, parseManifest } from '../../plugin/packages.ts';
import { clientAddress } from '../../control-plane/platform/http/client-address.ts';
import { decodeCursor, encodeCursor } from '../../control-plane/platform/http/paging.ts';
import { Problem } from '../../control-plane/platform/http/problems.ts';
import { headersForForge } from '../../control-plane/server/listener/headers.ts';
import { isInternalApi, parseTarget } from '../../control-plane/platform/http/target.ts';
import { cookieOf, SESSION_COOKIE } from '../../control-plane/identity/sessions/cookies.ts';
import { parsePayload, subjectOf } from '../../plugin/events/payloads.ts';
import { openEnvelope } from '../../plugin/package-uploads.ts';
import { probesFor } from '../../plugin/registry/credentials.ts';
import { parseRegistryRequest } from '../../plugin/registry/grammar.ts';
import { JsonStrings } from '../../plugin/registry/json-strings.ts';
import { ACTIONS } from '../../plugin/registry/request.ts';
import { watchUpload } from '../../plugin/registry/uploads.ts';
import { fuzz, orRefused, REFUSED } from './harness.ts';
import { cutters, damagedBytes, damagedJson, damagedText } from './mutate.ts';

/** As Node gives a target or a header: a character for each byte, and no control character. */
const onTheWire = (texts) =>
  texts.map((text) =>
    Buffer.from(text)
      .toString('latin1')
      .replace(/[\0-\x1f]/g, ''),
  );

const PATHS = [
  'npm/@acme%2fweb/-/1.0.0/web-1.0.0.tgz',
  'pypi/files/web/1.0/web-1.0.tar.gz',
  'maven/org/acme/web/1.0/web-1.0.jar',
  'generic/web/1/web.bin',
  'alpine/v3/main/x86_64/web-1.0-r0.apk',
  'conan/v2/conans/web/1/_/_/revisions/0/files/web.tgz',
  'debian/pool/stable/main/web_1.0_all.deb',
  'go/acme.example/web/@v/v1.0.0.zip',
  'swift/acme/web/1.0.0.zip',
].map((path) => `/api/packages/acme/${path}`);
const targets = onTheWire(
  damagedText(
    [
      ...PATHS,
      '/v2/acme/a/b/manifests/1',
      '/v2/acme/a/blobs/uploads/?mount=sha256:a&from=b',
      '/acme/-/packages/npm/web/1/files/3',
      'http://a@host/api/internal/a?b',
    ],
    ['?', '/blobs/', '/-/', '%ff', '%252f'],
  ),
);

fuzz(
  'a target reads the same once it has been passed on',
  targets,
  (raw) => {
    const target = parseTarget(raw);
    if (!target) return REFUSED;
    const again = parseTarget(target.path + target.query);
    assert.deepEqual({ ...again, host: target.host }, target);
    if (target.segments[0] === 'api' && target.segments[1] === 'internal') assert.ok(isInternalApi(target));
  },
  500,
);

fuzz(
  'every registry path has an action, and names in their plain form',
  fc.tuple(fc.constantFrom('GET', 'HEAD', 'PUT', 'POST', 'DELETE'), targets),
  ([method, raw]) => {
    const target = parseTarget(raw);
    const asked = target && parseRegistryRequest(method, target);
    if (!asked) return REFUSED;
    assert.ok(ACTIONS.includes(asked.action));
    for (const part of [asked.owner, asked.name, asked.version, asked.file]) assert.equal(part, part.toLowerCase());
    if (method === 'GET' && asked.subject === 'file') assert.equal(asked.action, 'download');
  },
  500,
);

const npm = JSON.stringify({
  versions: { '1.0.0': { name: 'web', version: '1.0.0' } },
  _attachments: { a: { data: 'YQ==' } },
});
const form = `${[
  ['name"', 'web'],
  ['version"', '1.0'],
  ['content"; filename="web.whl"', 'a'],
]
  .map(([name, value]) => `--edge\r\nContent-Disposition: form-data; name="${name}\r\n\r\n${value}\r\n`)
  .join('')}--edge--\r\n`;
const FORM_TYPE = 'multipart/form-data; boundary=edge';
const sized = (text) => Buffer.concat([Buffer.from(Uint32Array.of(text.length).buffer), Buffer.from(text)]);
const crate = Buffer.concat([sized('{"name":"web","vers":"1.0.0"}'), sized('a')]);
const UPLOADS = {
  npm: [
    'PUT',
    'npm/web',
    fc.oneof(
      damagedBytes([npm]),
      damagedJson([JSON.parse(npm)]).map((text) => Buffer.from(text)),
    ),
  ],
  pypi: ['POST', 'pypi', damagedBytes([form])],
  cargo: ['PUT', 'cargo/api/v1/crates/new', damagedBytes([crate])],
} as const;

for (const [type, [method, path, bodies]] of Object.entries(UPLOADS)) {
  fuzz(
    `a damaged ${type} upload is opened, or refused as malformed`,
    fc.tuple(bodies, cutters),
    ([body, cut]) =>
      orRefused([Error, SyntaxError], async () => {
        const declared = await openEnvelope(type, FORM_TYPE, Readable.from(cut(body)), buffer);
        for (const { name, version } of declared) assert.ok(typeof name === 'string' && typeof version === 'string');
      }),
    100,
  );
  if (type === 'cargo') continue;

  fuzz(
    `a damaged ${type} upload reaches the forge unchanged`,
    fc.tuple(bodies, cutters),
    async ([body, cut]) => {
      const asked = parseRegistryRequest(method, parseTarget(`/api/packages/acme/${path}`));
      const request = Object.assign(Readable.from(cut(body)), { headers: { 'content-type': FORM_TYPE } });
      assert.deepEqual(await buffer(watchUpload(asked, request, '')), body);
    },
    100,
  );
}

const json = fc.jsonValue({ stringUnit: fc.constantFrom(...Array.from('a"\\[]{},:é😀\n')) });
const childrenOf = (value) => (typeof value === 'object' && value !== null ? Object.entries(value) : []);

fuzz('the streaming JSON reader finds the strings that JSON.parse does', fc.tuple(json, cutters), ([value, cut]) => {
  const stringsOf = (one, keys) =>
    typeof one === 'string'
      ? [[keys, one]]
      : childrenOf(one).flatMap(([key, inner]) => stringsOf(inner, [...keys, Array.isArray(one) ? '' : key]));
  const found = [];
  const reader = new JsonStrings((keys, text) => found.push([[...keys], text]));
  for (const piece of cut(Buffer.from(JSON.stringify(value)))) reader.write(piece);
  assert.deepEqual(found, stringsOf(value, []));
});

fuzz('the depth of JSON text is that of its value', json, (value) => {
  const depthOf = (one) => (typeof one === 'object' && one ? 1 + Math.max(0, ...Object.values(one).map(depthOf)) : 0);
  const text = JSON.stringify([value]);
  assert.deepEqual(
    [depthOf(value), depthOf(value) + 1].map((limit) => isNestedDeeperThan(limit, text)),
    [true, false],
  );
});

const repository = { id: 2, name: 'web', default_branch: 'main', owner: { id: 1, login: 'acme' } };
const push = { ref: 'refs/heads/main', before: '0', after: '1', repository, commits: [{ id: '1' }] };
fuzz(
  "an event that can be acted on is its repository's",
  fc.oneof(damagedJson([push]), damagedText([JSON.stringify(push)])),
  (body) => {
    const subject = subjectOf(body);
    // Only a body with a subject is stored, and so parsed again.
    if (!subject) return REFUSED;
    let payload;
    try {
      payload = parsePayload('push', body);
    } catch (error) {
      assert.equal(error.name, 'ZodError');
      return REFUSED;
    }
    assert.deepEqual(subject, { ownerId: payload.repository.owner.id, repoId: payload.repository.id });
  },
);

const position = z.tuple([z.string(), z.int()]);
const cursors = fc.oneof(
  damagedText([encodeCursor(['high', 7])]),
  damagedJson([['high', 7]]).map((text) => Buffer.from(text).toString('base64url')),
);
fuzz('a cursor is a position of the right shape, or a 400', cursors, (cursor) => {
  const decoded = orRefused(Problem, () => decodeCursor(cursor, position));
  return decoded === REFUSED ? REFUSED : assert.deepEqual(decodeCursor(encodeCursor(decoded), position), decoded);
});

const services = {
  rootUrl: 'https://git.example',
  settings: { FORGEWARD_TRUSTED_PROXIES: ['10.0.0.0/8'], FORGEWARD_SIGN_IN_HEADERS: [] },
};

fuzz(
  'a cookie that we would take for a session never reaches the forge',
  onTheWire(damagedText([`a=1; ${SESSION_COOKIE}=ours; b=2`], ['\xa0', '; '])),
  (cookie) => {
    const request = { socket: { remoteAddress: '10.0.0.1' }, headers: { cookie: cookie.replace(/^ +| +$/g, '') } };
    if (cookieOf(request, SESSION_COOKIE) === undefined) return REFUSED;
    assert.equal(cookieOf({ headers: headersForForge(services, request) }, SESSION_COOKIE), undefined);
  },
);

fuzz(
  "no claim to the left of a proxy's entry changes the client's address",
  onTheWire(damagedText(['192.0.2.9, 10.0.0.2', '2001:db8::1', '::ffff:10.0.0.3'])),
  (claim) => {
    const addressBy = (forwarded) =>
      clientAddress(services, { socket: { remoteAddress: '10.0.0.1' }, headers: { 'x-forwarded-for': forwarded } });
    assert.equal(addressBy(`${claim}, 198.51.100.7, 10.0.0.2`), '198.51.100.7');
    assert.ok(addressBy(claim) === '' || isIP(addressBy(claim)));
  },
);

const word = (letters) => fc.string({ unit: fc.constantFrom(...letters), maxLength: 7 });
fuzz(
  "a federation rule's pattern matches as a regular expression would",
  fc.tuple(word('ab*'), word('ab')),
  ([pattern, value]) => {
    assert.equal(matchesPattern(pattern, value), new RegExp(`^${pattern.replaceAll('*', '.*')}$`).test(value));
  },
);

const digest = `sha256:${'a'.repeat(64)}`;
fuzz(
  "a manifest gives only digests, which go into the forge's addresses",
  damagedJson([{ config: { digest }, Layers: [{ digest }], manifests: [{ digest }] }]),
  (text) => {
    const parts = parseManifest(text);
    if (!parts) return REFUSED;
    for (const found of [...parts.blobs, ...parts.manifests]) assert.match(found, /^sha256:[\da-f]{64}$/);
  },
  80,
);

fuzz(
  "a registry client's credentials make headers that can be sent",
  fc.tuple(onTheWire(damagedText(['token abc', 'Basic YTpi'])), targets),
  ([authorization, query]) => {
    const probes = probesFor('api', { authorization }, `token=${query}`, []);
    for (const { headers } of probes) assert.doesNotThrow(() => new Headers(headers));
  },
  80,
);

fuzz(
  "an image's name keeps its last part",
  damagedText(['git.example:3000/acme/tools/web:1.2', 'acme/web']),
  (given) => {
    if (!imageInput.safeParse(given).success) return REFUSED;
    const { image, tag } = imageOf(given.trim(), 'acme');
    assert.ok(
      given
        .trim()
        .toLowerCase()
        .endsWith(tag ? `${image}:${tag.toLowerCase()}` : image),
    );
  },
);

fuzz('an amount keeps its value, with two decimals', damagedText(['-1250.5', '7'], ['9', 'e1']), (text) => {
  const { data } = signedAmount.safeParse(text);
  return data ? assert.ok(/\.\d\d$/.test(data) && Number(data) === Number(text)) : REFUSED;
});

fuzz(
  'a company is the same as itself',
  damagedText(['Müller & Söhne GmbH & Co. KG', 'AB Acme'], [' Ltd', ' AG']),
  (name) => {
    const company = { legal_name: name.slice(0, 200).trim(), registration_number: name.slice(0, 64), country: 'DE' };
    return company.legal_name ? assert.ok(sameCompanyAs(company)(company)) : REFUSED;
  },
  100,
);
