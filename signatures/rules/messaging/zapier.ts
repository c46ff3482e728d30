import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'zapier-webhook-url',
    'Zapier catch hook URL',
    /hooks\.zapier\.com\/hooks\/catch\/(?<value>[A-Za-z0-9]{4,10}\/[A-Za-z0-9]{5,12})/,
    'https://hooks.zapier.com/hooks/catch/{{digits:8}}/{{loweralnum:7}}/',
  ),
];
