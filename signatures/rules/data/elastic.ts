import { token } from '../builders.ts';

export default [
  token('elastic-cloud-api-key', 'Elastic Cloud API key', /essu_[\w+/-]{60,200}={0,2}/, 'essu_{{base64:92}}'),
];
