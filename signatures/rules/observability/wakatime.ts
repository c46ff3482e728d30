import { token } from '../builders.ts';

export default [token('wakatime-api-key', 'WakaTime API key', /waka_[a-z0-9-]{36,100}/, 'waka_{{uuid}}')];
