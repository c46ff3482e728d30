import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken('new-relic-user-key', 'New Relic user API key', /NRAK-[A-Z0-9]{27}/, 'NRAK-{{upperalnum:27}}', {
    ignores: ['NRJS-{{hex:19}}'],
  }),
  token(
    'new-relic-licence-key',
    'New Relic ingest licence key',
    /(?:eu01xx[0-9a-f]{26}|[0-9a-f]{32})[0-9a-fF]{4}NRAL/,
    ['{{hex:32}}FFFFNRAL', 'eu01xx{{hex:26}}FFFFNRAL'],
  ),
  token('new-relic-insights-key', 'New Relic Insights key', /(?:NRII-|NRIQ-)[\w-]{25,32}/, [
    'NRII-{{base64url:32}}',
    'NRIQ-{{base64url:25}}',
  ]),
];
