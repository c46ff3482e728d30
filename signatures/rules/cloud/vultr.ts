import { named } from '../builders.ts';

export default [named('vultr-api-key', 'Vultr API key', ['vultr'], /[A-Z0-9]{36}/, '{{upperalnum:36}}')];
