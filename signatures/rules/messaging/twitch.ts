import { named, token } from '../builders.ts';

export default [
  named(
    'twitch-secret',
    'Twitch client secret or access token',
    ['twitch'],
    /(?:oauth:)?[a-z0-9]{30}/,
    '{{loweralnum:30}}',
    { ignores: ['TWITCH_CLIENT_ID={{loweralnum:30}}'] },
  ),
  token('twitch-stream-key', 'Twitch stream key', /live_\d{8,12}_[A-Za-z0-9]{30,36}/, 'live_{{digits:9}}_{{alnum:30}}'),
];
