import { token } from '../builders.ts';

export default [token('octopus-api-key', 'Octopus Deploy API key', /API-[A-Z0-9]{26,32}/, 'API-{{upperalnum:26}}')];
