import { token } from '../builders.ts';

export default [token('cerebras-api-key', 'Cerebras API key', /csk-[a-z0-9]{48}/, 'csk-{{loweralnum:48}}')];
