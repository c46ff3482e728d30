import { token } from '../builders.ts';

export default [
  token('adafruit-io-key', 'Adafruit IO key', /aio_[A-Za-z0-9]{28}/, 'aio_{{alnum:28}}', {
    ignores: ['aio_waitForAllPendingCompletions'],
  }),
];
