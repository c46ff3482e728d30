import { named } from '../builders.ts';

export default [
  named('cohere-api-key', 'Cohere API key', ['cohere', 'co_api_key'], /[A-Za-z0-9]{40}/, '{{alnum:40}}', {
    matches: ['co = cohere.Client("{{alnum:40}}")'],
  }),
];
