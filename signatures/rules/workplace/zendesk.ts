import { named } from '../builders.ts';

export default [named('zendesk-api-token', 'Zendesk API token', ['zendesk'], /[A-Za-z0-9]{40}/, '{{alnum:40}}')];
