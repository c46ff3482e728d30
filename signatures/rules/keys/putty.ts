import { rule } from '../builders.ts';

export default [
  rule(
    'putty-private-key',
    'PuTTY private key',
    /Private-Lines: \d{1,3}(?<value>(?:\s{1,40}|\\r|\\n)(?:[A-Za-z0-9+/=\s]|\\[rn]){40,6000}?)Private-MAC/,
    {
      check: 'random-token',
      matches: ['PuTTY-User-Key-File-3: ssh-ed25519\nPrivate-Lines: 1\n{{base64:48}}\nPrivate-MAC: {{hex:64}}'],
      ignores: ['expect("Private-Lines: 1"); expect("Private-MAC")'],
    },
  ),
];
