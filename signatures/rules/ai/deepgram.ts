import { named } from '../builders.ts';

export default [named('deepgram-api-key', 'Deepgram API key', ['deepgram'], /[0-9a-f]{40}/, '{{hex:40}}')];
