import { token } from '../builders.ts';

export default [
  token('fireworks-api-key', 'Fireworks AI API key', /fw_[A-Za-z0-9]{24}/, 'fw_{{alnum:24}}', {
    ignores: ['fw_updateControllerFirmware'],
  }),
];
