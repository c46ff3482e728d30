import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'onesignal-api-key',
    'OneSignal API key',
    /os_v2_(?:app|org)_[a-z2-7]{100,128}/,
    'os_v2_app_{{lowerbase32:103}}',
  ),
];
