import { named, rule } from '../builders.ts';

export default [
  named('okta-api-token', 'Okta API token', ['okta'], /00[\w-]{40}/, '00{{base64url:40}}', {
    matches: ['OKTA_CLIENT_TOKEN=00{{base64url:40}}'],
  }),
  rule('okta-header-token', 'Okta API token after its SSWS scheme', /SSWS (?<value>00[\w-]{40})(?![\w-])/, {
    check: 'random-token',
    matches: ['Authorization: SSWS 00{{base64url:40}}', 'auth = "SSWS 00{{base64url:40}}"'],
    ignores: ['Authorization: SSWS ${OKTA_API_TOKEN}'],
  }),
];
