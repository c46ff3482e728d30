/**
 * Pieces of the values that vendors and standards print in their documentation or ship as public defaults.
 * Each is too short to be the credential, and too long to turn up by chance.
 */
const DOCUMENTED_FRAGMENTS = [
  ['4eC39HqLyjWD', 'BQokikJOvBiI', '26PHem9AhJZv', 'DaLRHCRs35vE'], // Stripe
  ['Eby8vdM02xNO', 'C2y6yDjf5/R+'], // Azure's Storage and Cosmos DB emulators
  ['16C7e42F292c', '1B4a2e778383', 'rYxrNYD/iT5C'], // GitHub
  ['AAHdqTcvCH1v', 'ABC-DEF1234g'], // Telegram
  ['SyDaGmWKa4Js', 'SyDOCAbC123d'], // Google and Firebase
  ['6LeIxAcTAAAA'], // reCAPTCHA's test keys
  ['MTk4NjIyNDgzNDcx'], // Discord
  ['3pu6hszjas19', '49nj1cmql0jk', '1h8aps2yszai', '7c37Cc8654o6', 'fySn8TY4w5lK'], // Docker Swarm
  ['f395accd246a', 'c0izixklcxtm', '3f89s0fje9f3'], // Kubernetes bootstrap tokens
  ['2f3c5L1MHtnq', '2y4SU3Sk46dK', '3jnbMAKl1i4Y', 'nDj4BB2tK8Na', 'zJNwZlRrqISj'], // Vault's older tokens
  ['CvmS4c0DPTvH', 'rlNjegSKykWc', 'VezY3UObHXTv', 'FmhLYRWVXPJS', 'NqQbG9E9cQGP', 'TpLX4naKw-ep'], // Vault's tokens
  ['6a3945a69cd9', 'aca8b7558780', '6HQ4RZ7GM6MM', 'XVE7TOZWJVEW'], // Vault's secret ids and seeds
  ['LRK9DAWQ1ZAE'], // Hetzner
  ['9775a026f1ca', '87ce4a24b555'], // Datadog
  ['1cSc0vfcJLI4'], // Cloudflare
  ['tiger^5HHH'], // SQLAlchemy
  ['65eaa9c8ef52'], // Gitea
  ['zuf+tfteSlsw'], // MinIO's playground
  ['N7UND0UgjKTV'], // Supabase's local stack
  ['MfKQ9r8GKYqr'], // Standard Webhooks
  ['6NF8iallvQVp'], // Vagrant's insecure key
  ['yAnz5TF+lXXJ', 'gI6EdUSYvn8u'], // WireGuard
  ['JBSWY3DPEHPK', 'GEZDGNBVGY3T', 'HXDMVJECJJWS', 'jbswy3dpehpk', 'S3JDVB7QD2R7'], // one-time password seeds
  ['SflKxwRJSMeK', 'TJVA95OrM7E2', 'dozjgNryP4J3', 'KMUFsIDTnFmy'], // jwt.io
  ['4twFt5NiznN8', '0XN_1Tpp9Fsz', 'CKJuZ7p8gwTL'], // the JWTs of PyJWT, golang-jwt and AWS IAM Identity Center
  ['dBjftJeZ4CVP', 'AyM1SysPpbyD', 'jpsQnnGQmL-Y', 'Eq5xpGnNCivD'], // RFC 7515
  ['870MB6gfuTJ4', 'X4cTteJY_gn4', 'GawgguFyGrWK', 'nWGxne_9WmC6'], // RFC 7517 and 8037
  ['mF_9.B5f-4.1', '2YotnFZFEjr1', 'tGzv3JOkF0XG', '7Fjfp0ZBr1Kt', 'gX1fBat3bV'], // RFC 6749 and 6750
].flat();

/** The whole value is a reference or a slot: `$NAME`, `%NAME%`, `%(name)s`, `{name}`, `[name]`, `__NAME__`. */
const SLOT =
  /^(?:\$(?:env:\w+|[A-Z_][A-Z_]{2}[A-Z\d_]*|[a-z_]+(?:[A-Z][a-z]+)*\d?)|\$\([\w ./-]+\)|%[A-Za-z_]\w*%|%\(\w+\)s|%[sv]|[#%]?\{[\w.:-]*\}|\[[\w -]+\]|__\w+__|@\w+@)$/;
const INTERPOLATION = /\$\{[\w.]+[}:[(]|^\$\{|\{\{.*\}\}|^\{[{%]|<%.*%>|^<.*>$|<[A-Za-z][A-Za-z _-]{2,}>|#\{[\w.]{3,}/;
const CIPHERTEXT = /^(?:ENC[[(]|\{cipher\}|\$ANSIBLE_VAULT|vault:v\d)/;
const ELISION = /\.\.\.$|\.{5}|\*{4}|\*{3}$|…|\xe2\x80[\xa2\xa6]/;
const FILLER = /x{8}|X{8}|qwertyui|asdfghjk|QWERTYUI|ASDFGHJK/;

// A short word can occur in random text, so it counts only in one of its usual spellings and beside a separator.
const LONG_MARKER =
  /example|placeholder|redacted|change[_-]?(?:me|this)|replace[_-]?(?:me|this|with)|not[_-]?a?[_-]?real/i;
const SHORT_MARKER =
  /(?:^|[^A-Za-z\d])(?:dummy|sample|insert|DUMMY|SAMPLE|INSERT|Dummy|Sample)|(?:^|[^A-Za-z\d])(?:(?:your|fake|mock)[_ -][a-z]{3}|(?:YOUR|FAKE|MOCK)[_ -][A-Z]{3})|(?:your|fake|mock)[_ -]?(?:api|token|key|secret|pass)|(?:Your|Fake|Mock|your|fake|mock)(?:Api|Token|Key|Secret|Pass)|(?:YOUR|FAKE|MOCK)_?(?:API|TOKEN|KEY|SECRET|PASS)|[_-](?:here|HERE)$/;

/** Past this length a value is a key's body or a signed token, where a short marker would be chance. */
const LONGEST_TYPED_VALUE = 300;

/** Whether a value stands in for a credential. Random text of a credential's shape practically never does. */
export function isPlaceholder(value: string): boolean {
  if (DOCUMENTED_FRAGMENTS.some((fragment) => value.includes(fragment)) || value.includes('EXAMPLE')) return true;
  if (FILLER.test(value) || isMostlyPredictable(value)) return true;
  if (value.length > LONGEST_TYPED_VALUE) return false;
  return [SLOT, INTERPOLATION, CIPHERTEXT, ELISION, LONG_MARKER, SHORT_MARKER].some((sign) => sign.test(value));
}

const SHORTEST_RUN = 3;
const SHORTEST_ECHO = 6;
/** Repeats further apart are structure, as in a key that holds its public half. */
const LONGEST_PERIOD = 40;
const ZERO = 48;
const PREDICTABLE_SHARE = 0.6;

/** Typed values repeat themselves or count: `00000000`, `1234567890abcdef`, `AbCdEfGh`, `abc123abc123`, `a1b2c3d4`. */
function isMostlyPredictable(value: string): boolean {
  const codes = Buffer.from(value.replace(/[^A-Za-z\d]+/g, '').toLowerCase(), 'latin1');
  const needed = Math.min(codes.length, Math.max(10, codes.length * PREDICTABLE_SHARE));
  const predictable = new Uint8Array(codes.length);
  let count = 0;
  for (let stride = 1; stride <= LONGEST_PERIOD && count < needed; stride++) {
    for (const step of stride <= 2 ? [0, 1, -1] : [0]) count += markPattern(codes, stride, step, predictable);
  }
  return count > 0 && count >= needed;
}

/** Marks the stretches in which each character is `step` more than the one `stride` before it, and counts new marks. */
function markPattern(codes: Uint8Array, stride: number, step: number, marks: Uint8Array): number {
  const shortest = stride === 1 ? SHORTEST_RUN : SHORTEST_ECHO;
  let count = 0;
  let length = 0;
  for (let index = stride; index <= codes.length; index++) {
    const difference = index < codes.length ? codes[index]! - codes[index - stride]! : Number.NaN;
    if (difference === step || (step === 1 && difference === -9 && codes[index] === ZERO)) {
      length++;
      continue;
    }
    for (let at = index - length; length >= shortest && at < index; at++) {
      count += 2 - marks[at]! - marks[at - stride]!;
      marks[at] = marks[at - stride] = 1;
    }
    length = 0;
  }
  return count;
}
