import { token } from '../builders.ts';

export default [token('minimax-api-key', 'MiniMax API key', /sk-api-[\w-]{100,200}/, 'sk-api-{{base64url:119}}')];
