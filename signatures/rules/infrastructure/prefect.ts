import { token } from '../builders.ts';

export default [token('prefect-api-key', 'Prefect API key', /(?:pnu_|pnb_)[A-Za-z0-9]{36}/, 'pnu_{{alnum:36}}')];
