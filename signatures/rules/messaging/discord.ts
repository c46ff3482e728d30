import { distinctToken, named, sequence, token } from '../builders.ts';

const BOT_TOKEN = /[MNO][\w-]{23,27}\.[\w-]{6}\.[\w-]{27,40}/;
/** The three characters with which the base64 of a decimal id can open: the format's only fixed text. */
const ID_OPENING = ['MT', 'Mj', 'Mz', 'ND', 'NT', 'Nj', 'Nz', 'OD', 'OT'].map((pair) => `${pair}[AEIMQUYcgk]`);

export default [
  token(
    'discord-bot-token',
    'Discord bot token',
    sequence(`(?:${ID_OPENING.join('|')})`, /[A-Za-z0-9]{20,24}\.[\w-]{6}\.[\w-]{27,40}/),
    '{{base64url(1{{digits:18}})}}.{{base64url:6}}.{{base64url:38}}',
    { check: 'discord-bot-token', ignores: ['MTA{{alnum:22}}.{{base64url:6}}.{{base64url:38}}'] },
  ),
  named(
    'discord-named-bot-token',
    'Discord bot token named by its variable',
    ['discord'],
    BOT_TOKEN,
    'Ma{{alnum:22}}.{{base64url:6}}.{{base64url:38}}',
  ),
  distinctToken(
    'discord-webhook-url',
    'Discord webhook URL',
    /discord(?:app)?\.com\/api\/(?:v\d{1,2}\/)?webhooks\/\d{17,20}\/(?<value>[\w-]{60,100})/,
    'https://discord.com/api/webhooks/{{digits:19}}/{{base64url:68}}',
  ),
];
