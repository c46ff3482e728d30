import { named } from '../builders.ts';

export default [
  named('moonshot-api-key', 'Moonshot (Kimi) API key', ['moonshot', 'kimi'], /sk-[A-Za-z0-9]{48}/, 'sk-{{alnum:48}}'),
];
