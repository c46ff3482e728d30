import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'anthropic-api-key',
    'Anthropic API key',
    /sk-ant-api\d\d-[\w-]{80,255}/,
    'sk-ant-api03-{{base64url:93}}AA',
    { ignores: ['sk-ant-api03-{{alnum:8}}...'] },
  ),
  distinctToken(
    'anthropic-admin-key',
    'Anthropic admin key',
    /sk-ant-admin\d\d-[\w-]{80,255}/,
    'sk-ant-admin01-{{base64url:93}}AA',
  ),
  distinctToken('anthropic-oauth-token', 'Anthropic OAuth token', /sk-ant-o[ar]t\d\d-[\w-]{80,255}/, [
    'sk-ant-oat01-{{base64url:95}}',
    'sk-ant-ort01-{{base64url:95}}',
  ]),
];
