import { isPlaceholder } from '../placeholders.ts';
import type { Candidate } from '../rule.ts';
import { decodeBase64, isPrintable, looksGenerated, readsAsWords, wordScore } from './text.ts';
import { assignedName, namesSomethingElse } from './tokens.ts';

/** How likely a password is to guard something: `stock` ones fill documentation and tests. */
type Strength = 'stock' | 'plain' | 'chosen' | 'generated';

const STOCK_WORDS =
  /p[a@4][s$5]{2}(?:w[o0]?r?d|phrase)?|s[e3]?[ck]r[e3]+t|pwd?|user(?:name)?|admin|root|guest|test(?:ing)?|foo|ba[rz]|qu+x|token|api|auth|client|key|postgres|mysql|mongo|redis|rabbit|minio|kafka|asdf|tiger|hunter2|trustno1|qwer(?:ty)?|lorem|ipsum|letmein|open ?sesame|x-oauth-basic|anonymous|default|invalid|wrong|strong|secure|super|some|your|the|new|old|my|db|dev|local|demo|abc(?:def?)?|xyz|x{3,}|0?12(?:3(?:4(?:5(?:6(?:7(?:89?0?)?)?)?)?)?)?|4567|5678|6789|7890|[^a-z\d]/g;
const EXPRESSION = /^[$%{<[(]{1,2}[a-z_.]{3}|\$\{|\{\w*\}|%[sdv](?![\dA-Za-z])|^(?:@|\w\.)?[A-Z]+\d?(?:_[A-Z\d]+)+$/;
const LOOPBACK_HOST =
  /^(?:localhost|127\.[\d.]+|0\.0\.0\.0|\[::1?\]|host\.docker\.internal|\(local(?:db)?\)|\.)$|\.localhost$/;
const STAND_IN_HOST =
  /^[^.\d]*$|^(?:my)?(?:host|server)\d$|example|(?:^|[.-])(?:(?:my|your|some|the)-?)?(?:host(?:name)?\d?|domain|server|proxy|site|company|url|foo|bar|test|sample|acme)\.[a-z]+$|\.(?:test|invalid|local|tld)$|^(?:192\.0\.2|198\.51\.100|203\.0\.113|1\.2\.3)\./;
/** Every host and driver that `isConnectionPassword` reads comes after one of these. */
const CONNECTION_FIELD = /jdbc:|(?:server|data source|host|address|dsn|driver) ?=/i;
const CONNECTION_HOST =
  /(?:jdbc:[\w:]{1,40}\/\/|\b(?:server|data source|host|address|dsn) ?= ?(?:tcp:)?)([\w.()[\]-]+)/gi;

export function passwordStrength(password: string): Strength {
  const unusual = password.toLowerCase().replace(STOCK_WORDS, '');
  if (unusual.length < 4 || EXPRESSION.test(password) || isPlaceholder(password)) return 'stock';
  if (unusual.length >= 8 && looksGenerated(password, 12)) return 'generated';
  return looksChosen(password) ? 'chosen' : 'plain';
}

function looksChosen(password: string): boolean {
  return password.length >= 8 && /[\d!@#$%^&*]/.test(password) && /[A-Za-z]/.test(password);
}

/** Every `chosen` or `generated` password does, and this is far quicker to tell than the strength. */
function looksStrong(password: string): boolean {
  return looksChosen(password) || looksGenerated(password, 12);
}

function strengthIfStrong(password: string): 'chosen' | 'generated' | undefined {
  const strength = looksStrong(password) && passwordStrength(password);
  return strength === 'chosen' || strength === 'generated' ? strength : undefined;
}

function isStrong(password: string): boolean {
  return strengthIfStrong(password) !== undefined;
}

function isGenerated(password: string): boolean {
  return looksGenerated(password, 12) && passwordStrength(password) === 'generated';
}

/** A generated password counts anywhere but on this machine; one that a person chose, only on a host that could exist. */
function guardsHost(password: string, host: string): boolean {
  if (LOOPBACK_HOST.test(host)) return false;
  const strength = strengthIfStrong(password);
  return strength === 'generated' || (strength === 'chosen' && !STAND_IN_HOST.test(host));
}

export function isUrlPassword({ value, groups }: Candidate): boolean | string {
  const password = percentDecoded(value);
  return (
    password !== groups.user && !isList(password) && guardsHost(password, (groups.host ?? '').toLowerCase()) && password
  );
}

/** What `isUrlPassword` leaves open: a generated password on this machine, a chosen one on a bare host name, a plain one on a host that could exist. */
export function isDoubtfulUrlPassword({ value, groups }: Candidate): boolean {
  const host = (groups.host ?? '').toLowerCase();
  if (LOOPBACK_HOST.test(host)) return isGenerated(percentDecoded(value));
  const strength = passwordStrength(percentDecoded(value));
  if (strength === 'chosen') return isBareHost(host) && value.length >= 10 && !isList(value);
  return strength === 'plain' && value.length >= 6 && value !== groups.user && !STAND_IN_HOST.test(host);
}

/** A container's name or a machine on the local network, but not the word that documentation uses for one. */
function isBareHost(host: string): boolean {
  return /^[\w-]+$/.test(host) && !/host|server|example|proxy/.test(host);
}

export function isConnectionPassword(candidate: Candidate): boolean {
  if (!looksStrong(candidate.value)) return false;
  const { value, before, after } = candidate;
  const lineEnd = after.indexOf('\n');
  const [left, right] = [before.slice(before.lastIndexOf('\n') + 1), lineEnd === -1 ? after : after.slice(0, lineEnd)];
  if (!CONNECTION_FIELD.test(left + right) || !isStrong(value)) return false;
  const hostsIn = (text: string) => [...text.matchAll(CONNECTION_HOST)].map((match) => match[1]);
  // The string's own host comes first: another string on the line may well point at this machine.
  const host =
    hostsIn(left.slice(0, -1).split(/["'`]/).at(-1) ?? '').at(-1) ??
    hostsIn(right.split(/["'`]/, 1)[0] ?? '')[0] ??
    hostsIn(left).at(-1) ??
    hostsIn(right)[0];
  if (host === undefined) return /jdbc:|driver ?=/i.test(left + right) && isGenerated(value);
  return !isCode(value) && guardsHost(value, host.toLowerCase());
}

/** A password in a place that holds nothing else, such as `.pypirc`. */
export function isRealPassword({ value }: Candidate): boolean {
  return isStrong(value) && !isCode(value);
}

/** Anonymous FTP takes an e-mail address in place of a password. */
export function isNetrcPassword(candidate: Candidate): boolean {
  const { value, before } = candidate;
  const isAnonymous =
    /\blogin\s+(?:anonymous|ftp)\s+password\s+"?$/.test(before) && /^[\w.+-]+@[a-z\d.-]+$/.test(value);
  return !isAnonymous && isRealPassword(candidate);
}

export function isBase64Login({ value }: Candidate): boolean {
  const login = decodeBase64(value);
  const colon = login.indexOf(':');
  if (colon === -1 || !isPrintable(login)) return false;
  const [user, password] = [login.slice(0, colon), percentDecoded(login.slice(colon + 1).trimEnd())];
  // Many APIs take their key as the user name, with an empty or fixed password.
  const userIsKey = user.length >= 20 && !/secret/i.test(password) && isGenerated(user);
  return userIsKey || (password !== user && isStrong(password));
}

/** Under `data` a Kubernetes Secret holds base64; under `stringData`, the text itself. */
export function isKubernetesSecretValue(candidate: Candidate): boolean {
  const { value, before } = candidate;
  if (namesSomethingElse(assignedName(candidate))) return false;
  const section = [...before.matchAll(/\b(data|stringData|metadata|encryptedData|spec)"?:/g)].at(-1)?.[1];
  if (section === 'stringData') return isRealPassword(candidate);
  if (section !== 'data' || !/^[A-Za-z\d+/]+={0,2}$/.test(value)) return false;
  const decoded = decodeBase64(value);
  // What stands between PEM labels is for the rules on keys to judge.
  if (decoded.startsWith('-----BEGIN ')) return false;
  return isPrintable(decoded) ? isStrong(decoded.trimEnd()) : looksGenerated(value, 20);
}

/** A row that pairs a password with its hash, which may carry its scheme's name. */
const ROW_OF_VECTORS = /^\s*(?:[([{].*, ?)?b?["'](?:\{\w+\}|\w+\$)?$/;

/** A hash matters when its line ties it to an account. Rows of bare hashes are test vectors. */
export function isAccountHash({ before }: Candidate): boolean {
  const line = before.slice(before.lastIndexOf('\n') + 1).slice(-160);
  if (ROW_OF_VECTORS.test(line) && !/\bvalues\b|user|admin|@/i.test(before)) return false;
  if (/dummy|fake/i.test(line)) return false;
  return /^$|\w:$|pass|pwd|user|login|admin|hash|digest|crypt|secret|auth|values|\w@\w+\.[a-z]/i.test(line);
}

export function isGeneratedSecret({ value }: Candidate): boolean {
  return isGenerated(value);
}

export function isAssignedPassword(candidate: Candidate): boolean {
  const strength = strengthIfStrong(candidate.value);
  if (!strength) return false;
  const { value, before, after } = candidate;
  const isQuoted = /["'`]/.test(before.slice(-1));
  if (!isQuoted && (/[()[\]{},;]|^[~^]?\d+\.\d+\./.test(value) || /^["'`]/.test(after))) return false;
  if (namesSomethingElse(assignedName(candidate)) || isCode(value) || isLocation(value) || isList(value)) return false;
  if (isEncodedStockPassword(value) || isLabel(value) || isCutHash(value)) return false;
  if (strength === 'generated') return true;
  // One that calls itself a password was made up for the occasion, and two or three joined words are a name.
  const isName = /^[a-z]+(?:[_.-][a-z\d]+)+$/i.test(value) && !/^(?:[a-z]{4,}-){3,}[a-z]*\d+$/i.test(value);
  // Without a digit, bare words around a symbol are more likely code.
  const hasSymbol = /^[A-Za-z]+[!@#$%&*][A-Za-z!@#$%&*]*$/.test(value) && /[A-Z]/.test(value);
  const isVaried = /\d/.test(value) || (hasSymbol && (isQuoted || wordScore(value) < 0));
  return isVaried && !isName && !/password/i.test(value);
}

/** Names that end in `token` or `key` without being credentials: paging, parsing and request bookkeeping. */
const NOT_A_CREDENTIAL =
  /(?:next|forward|backward|skip|status|page|paging|continuation|sync|cursor|idempotency|request|csrf|xsrf|cancel|change|lock|task|marker|version|stateless_reset|import|export|analytics)[_-]?token$|encrypted|obscured|fake|dummy|invalid/i;

/** More often an id than a credential. The providers whose keys are UUIDs have rules of their own. */
const HOLDS_UUID = /[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/i;

export function isAssignedSecret(candidate: Candidate): boolean {
  const { value } = candidate;
  if (wordScore(value) >= -4 || !isGenerated(value)) return false;
  const name = assignedName(candidate);
  if (isEncodedStockPassword(value) || /-HMAC-SHA\d+$|\.\.\./.test(value) || isInPublicAddress(candidate)) return false;
  if (namesSomethingElse(name) || NOT_A_CREDENTIAL.test(name) || isCode(value) || isLocation(value)) return false;
  return !isPublishable(value) && !HOLDS_UUID.test(value);
}

/** Keys that vendors mean to be shipped to browsers, and tokens that a rule of their own has already judged. */
function isPublishable(value: string): boolean {
  return /^(?:pk[_.]|pub|phc_|sb_publishable_|(?:live|test)_pub_|FLWPUBK|NR(?:JS|BR)-|mob-|rzp_|0x|eyJ|Ag.{200})/.test(
    value,
  );
}

/** The last part of an ARN is a secret's name, and a badge's or an embedded player's address is made to be published. */
function isInPublicAddress({ before }: Candidate): boolean {
  return /(?:arn:aws[\w-]*:secretsmanager:|https?:\/\/\S*(?:\.svg\?|\/badges?\b|\/embed\/))\S*$/.test(
    before.slice(-200),
  );
}

function isEncodedStockPassword(value: string): boolean {
  if (!/^(?:[A-Za-z\d+/]{4})+(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?$/.test(value)) return false;
  const decoded = decodeBase64(value).trimEnd();
  return (
    isPrintable(decoded) && (passwordStrength(decoded) === 'stock' || (!isStrong(decoded) && readsAsWords(decoded)))
  );
}

/** A form's caption in any language, as in `SMTP-Passwort`. */
function isLabel(value: string): boolean {
  return /^[A-Z]{2,5}-[A-Z]?[a-z]{3,}$/.test(value);
}

/** Whole hashes have rules of their own. */
function isCutHash(value: string): boolean {
  return /^\$2[aby]\$\d\d\$/.test(value) && value.length < 60;
}

function isCode(value: string): boolean {
  const isCallOrIndex = /^[A-Za-z_$][\w$.]*[([]/.test(value) && wordScore(value.split(/[([]/, 1)[0] ?? '') > 6;
  return isCallOrIndex || (/^[\w$]+(?:(?:\.|->|::)[\w$]+)+[,;)]*$/.test(value) && readsAsWords(value));
}

/** Several fields, as in a query string or a line of `/etc/passwd`. */
function isList(value: string): boolean {
  return /[&,;][a-z_-]{2,}=|:.*:.*:/.test(value);
}

function isLocation(value: string): boolean {
  return /^(?:\/(?:v\d|[a-z]{3,})\/|[a-z]+:\/\/|\.{1,2}\/|~\/|arn:|urn:|[a-z_-]{3,}\/[\w/-]+\.[a-z][a-z\d]{1,3}$)/.test(
    value,
  );
}

function percentDecoded(text: string): string {
  if (!text.includes('%')) return text;
  return text.replace(/%([\dA-Fa-f]{2})/g, (_escape, code: string) => String.fromCharCode(Number.parseInt(code, 16)));
}
