import { token } from '../builders.ts';

export default [
  token('tavily-api-key', 'Tavily API key', /tvly-(?:[a-z]{2,12}-)?[A-Za-z0-9]{32,64}/, [
    'tvly-{{alnum:32}}',
    'tvly-dev-{{alnum:32}}',
  ]),
];
