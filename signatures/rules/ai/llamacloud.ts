import { token } from '../builders.ts';

export default [token('llamacloud-api-key', 'LlamaCloud API key', /llx-[A-Za-z0-9]{48}/, 'llx-{{alnum:48}}')];
