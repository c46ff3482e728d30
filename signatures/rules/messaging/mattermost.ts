import { named, token } from '../builders.ts';

export default [
  named('mattermost-token', 'Mattermost access token', ['mattermost'], /[a-z0-9]{26}/, '{{loweralnum:26}}', {
    ignores: ['MATTERMOST_CHANNEL_ID={{loweralnum:26}}'],
  }),
  token(
    'mattermost-webhook-url',
    'Mattermost webhook URL',
    /(?<=\/)hooks\/(?<value>[a-z0-9]{26})/,
    'https://mattermost.corp.net/hooks/{{loweralnum:26}}',
    { specificity: 'context', near: /mattermost/i },
  ),
];
