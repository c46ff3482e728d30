import { token } from '../builders.ts';

export default [token('perplexity-api-key', 'Perplexity API key', /pplx-[A-Za-z0-9]{48,128}/, 'pplx-{{alnum:48}}')];
