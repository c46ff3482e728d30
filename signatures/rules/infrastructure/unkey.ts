import { token } from '../builders.ts';

export default [token('unkey-root-key', 'Unkey root key', /unkey_[A-Za-z0-9]{20,32}/, 'unkey_{{alnum:24}}')];
