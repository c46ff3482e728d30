import { distinctToken } from '../builders.ts';

export default [distinctToken('nvidia-api-key', 'NVIDIA API key', /nvapi-[\w-]{60,128}/, 'nvapi-{{base64url:64}}')];
