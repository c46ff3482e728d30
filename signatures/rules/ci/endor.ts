import { token } from '../builders.ts';

export default [token('endor-api-key', 'Endor Labs API key or secret', /endr\+[A-Za-z0-9-]{16}/, 'endr+{{alnum:16}}')];
