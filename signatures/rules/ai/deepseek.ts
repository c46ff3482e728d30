import { named } from '../builders.ts';

export default [named('deepseek-api-key', 'DeepSeek API key', ['deepseek'], /sk-[0-9a-f]{32}/, 'sk-{{hex:32}}')];
