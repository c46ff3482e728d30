import { named } from '../builders.ts';

export default [named('travis-api-token', 'Travis CI API token', ['travis'], /[\w-]{22}/, '{{alnum:22}}')];
