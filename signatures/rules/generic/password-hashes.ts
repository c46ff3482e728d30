import { type Options, token } from '../builders.ts';

/** A hash among assertions is a test vector, usually printed beside its password. */
const TEST_CODE =
  /\bself\.assert|\b(?:assert|require)\.\w{1,24}\(|\bt\.(?:Run|Fatal|Error|Helper)|\b(?:func Test|def test_)|\bexpect\(|>>> /;

const OF_AN_ACCOUNT: Options = {
  action: 'warn',
  check: 'account-hash',
  notNear: TEST_CODE,
};

export default [
  token(
    'bcrypt-hash',
    'bcrypt password hash',
    /(?:\$2a|\$2b|\$2y)\$\d\d\$[A-Za-z0-9./]{53}/,
    'ana:$2b$12${{alnum:53}}',
    OF_AN_ACCOUNT,
  ),
  token(
    'crypt-hash',
    'Unix crypt password hash',
    /(?:\$1\$|\$apr1\$|\$5\$|\$6\$)(?:rounds=\d{4,9}\$)?[A-Za-z0-9./]{1,16}\$(?:[A-Za-z0-9./]{86}|[A-Za-z0-9./]{43}|[A-Za-z0-9./]{22})/,
    ['ana:$6${{alnum:16}}${{alnum:86}}', 'ana:$5${{alnum:16}}${{alnum:43}}', 'ana:$1${{alnum:8}}${{alnum:22}}'],
    OF_AN_ACCOUNT,
  ),
  token(
    'argon2-hash',
    'Argon2 password hash',
    /\$argon2(?:id|i|d)\$v=\d\d\$m=\d{1,9},t=\d{1,4},p=\d{1,3}\$[A-Za-z0-9+/]{11,64}\$[A-Za-z0-9+/]{22,128}/,
    'ana:$argon2id$v=19$m=65536,t=3,p=4${{base64:22}}${{base64:43}}',
    OF_AN_ACCOUNT,
  ),
];
