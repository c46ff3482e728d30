import { token } from '../builders.ts';

export default [
  token('render-api-key', 'Render API key', /rnd_[A-Za-z0-9]{28,32}/, 'rnd_{{alnum:28}}', {
    ignores: ['rnd_numberGeneratorWithFixedSeed'],
  }),
];
