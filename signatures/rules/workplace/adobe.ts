import { token } from '../builders.ts';

export default [token('adobe-client-secret', 'Adobe OAuth client secret', /p8e-[\w-]{32}/, 'p8e-{{alnum:32}}')];
