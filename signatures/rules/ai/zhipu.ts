import { named } from '../builders.ts';

export default [
  named(
    'zhipu-api-key',
    'Z.ai (Zhipu) API key',
    ['zhipu', 'z ai', 'bigmodel', 'glm_'],
    /[0-9a-f]{32}\.[A-Za-z0-9]{16}/,
    '{{hex:32}}.{{alnum:16}}',
  ),
];
