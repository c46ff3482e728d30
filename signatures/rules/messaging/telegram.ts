import { distinctToken, named } from '../builders.ts';

export default [
  distinctToken('telegram-bot-token', 'Telegram bot token', /(?<!\d)\d{8,12}:AA[\w-]{32,34}(?![\w-])/, [
    '{{digits:10}}:AA{{base64url:33}}',
    'https://api.telegram.org/bot{{digits:9}}:AA{{base64url:33}}/getMe',
  ]),
  named(
    'telegram-named-bot-token',
    'Telegram bot token named by its variable',
    ['telegram', 'bot token'],
    /\d{8,12}:[\w-]{35}/,
    '{{digits:10}}:B{{base64url:34}}',
  ),
];
