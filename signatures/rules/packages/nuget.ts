import { rule, token } from '../builders.ts';

export default [
  token('nuget-api-key', 'NuGet API key', /oy2[a-z0-9]{43}|OY2[A-Z2-7]{43}/, [
    'oy2{{lowerbase32:43}}',
    'OY2{{base32:43}}',
  ]),
  rule(
    'nuget-feed-password',
    'Feed password in NuGet configuration',
    /ClearTextPassword["']\s{1,20}value=["'](?<value>[^\s"']{8,256})/,
    {
      specificity: 'context',
      check: 'real-password',
      matches: ['<add key="ClearTextPassword" value="{{alnum:20}}" />'],
      ignores: ['<add key="ClearTextPassword" value="%FEED_PASSWORD_2%" />'],
    },
  ),
];
