import { named } from '../builders.ts';

export default [named('assemblyai-api-key', 'AssemblyAI API key', ['assembly ai'], /[0-9a-f]{32}/, '{{hex:32}}')];
