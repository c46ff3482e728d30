import { token } from '../builders.ts';

export default [
  token('hugging-face-token', 'Hugging Face access token', /hf_[A-Za-z0-9]{34,40}/, 'hf_{{letters:34}}', {
    ignores: ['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'],
  }),
  token(
    'hugging-face-organisation-token',
    'Hugging Face organisation token',
    /api_org_[A-Za-z0-9]{34}/,
    'api_org_{{letters:34}}',
  ),
];
