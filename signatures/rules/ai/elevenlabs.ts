import { token } from '../builders.ts';

export default [token('elevenlabs-api-key', 'ElevenLabs API key', /sk_[0-9a-f]{48}/, 'sk_{{hex:48}}')];
