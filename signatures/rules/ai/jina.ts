import { token } from '../builders.ts';

export default [token('jina-api-key', 'Jina AI API key', /jina_[\w-]{60}/, 'jina_{{alnum:60}}')];
