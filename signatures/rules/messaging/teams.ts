import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'teams-webhook-url',
    'Microsoft Teams incoming webhook URL',
    /office\.com\/webhook(?:b2)?\/[0-9a-f@-]{73}\/IncomingWebhook\/(?<value>[0-9a-f]{32}\/[0-9a-f-]{36})/,
    'https://shop.webhook.office.com/webhookb2/{{uuid}}@{{uuid}}/IncomingWebhook/{{hex:32}}/{{uuid}}',
  ),
  distinctToken(
    'power-automate-url',
    'Power Automate or Logic Apps workflow URL',
    /(?:api\.powerplatform\.com|logic\.azure\.com)[^\s"']{1,400}?[?&;]sig=(?<value>[\w-]{20,128})/,
    'https://{{hex:30}}.environment.api.powerplatform.com/powerautomate/automations/direct/workflows/{{hex:32}}/triggers/manual/paths/invoke?api-version=1&sig={{base64url:43}}',
  ),
];
