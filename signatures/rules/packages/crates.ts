import { token } from '../builders.ts';

export default [token('crates-api-token', 'crates.io API token', /cio[A-Za-z0-9]{32}/, 'cio{{alnum:32}}')];
