import { distinctToken, rule, token } from '../builders.ts';

export default [
  distinctToken(
    'slack-bot-token',
    'Slack bot token',
    /xoxb-(?:\d{8,15}-){1,2}[A-Za-z0-9]{18,64}/,
    ['xoxb-{{digits:12}}-{{digits:13}}-{{alnum:24}}', 'xoxb-{{digits:11}}-{{alnum:24}}'],
    { ignores: ['xoxb-your-bot-token'] },
  ),
  distinctToken(
    'slack-user-token',
    'Slack user token',
    /xoxp-(?:\d{8,15}-){2,3}[A-Za-z0-9]{10,64}/,
    'xoxp-{{digits:12}}-{{digits:12}}-{{digits:13}}-{{hex:32}}',
  ),
  distinctToken(
    'slack-app-token',
    'Slack app-level token',
    /xapp-\d-[A-Za-z0-9]{9,13}-\d{10,15}-[A-Za-z0-9]{32,128}/,
    'xapp-1-A{{upperalnum:10}}-{{digits:13}}-{{hex:64}}',
  ),
  distinctToken(
    'slack-rotating-token',
    'Slack rotating access token',
    /xoxe\.xox[bp]-\d-[A-Za-z0-9]{100,400}/,
    'xoxe.xoxp-1-{{alnum:164}}',
  ),
  distinctToken('slack-refresh-token', 'Slack refresh token', /xoxe-\d-[A-Za-z0-9]{100,400}/, 'xoxe-1-{{alnum:146}}'),
  distinctToken(
    'slack-browser-token',
    'Slack browser token',
    /xoxc-(?:\d{8,15}-){3}[0-9a-f]{64}/,
    'xoxc-{{digits:12}}-{{digits:12}}-{{digits:13}}-{{hex:64}}',
  ),
  distinctToken(
    'slack-browser-cookie',
    'Slack browser cookie',
    /xoxd-[A-Za-z0-9+/%]{80,600}={0,2}/,
    'xoxd-{{base64:120}}',
  ),
  token(
    'slack-legacy-token',
    'Slack legacy workspace token',
    /(?:xoxa-|xoxr-|xoxs-|xoxo-)(?=[A-Za-z0-9-]{0,60}[A-Za-z0-9]{10})(?=[a-z-]{0,60}[A-Z0-9])[A-Za-z0-9-]{12,160}/,
    ['xoxa-2-{{digits:12}}-{{alnum:32}}', 'xoxs-{{digits:12}}-{{digits:12}}-{{hex:32}}'],
    { ignores: ['xoxo-gossip-column'] },
  ),
  rule(
    'slack-webhook-url',
    'Slack incoming webhook URL',
    /hooks\.slack\.com\/services\/T[A-Za-z0-9]{8,12}\/B[A-Za-z0-9]{8,12}\/(?<value>[A-Za-z0-9]{20,64})/,
    {
      check: 'generated-secret',
      matches: ['https://hooks.slack.com/services/T{{upperalnum:10}}/B{{upperalnum:10}}/{{alnum:24}}'],
      ignores: ['https://hooks.slack.com/services/T00000000/B00000000/{{[X]:24}}'],
    },
  ),
  distinctToken(
    'slack-workflow-url',
    'Slack workflow or trigger URL',
    /hooks\.slack\.com\/(?:workflows|triggers)\/(?<value>[A-Za-z0-9/]{43,160})/,
    'https://hooks.slack.com/triggers/T{{upperalnum:10}}/{{digits:13}}/{{hex:32}}',
  ),
];
