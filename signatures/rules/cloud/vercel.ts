import { named, token } from '../builders.ts';

export default [
  token('vercel-access-token', 'Vercel personal access token', /vcp_[A-Za-z0-9]{56,128}/, 'vcp_{{alnum:56}}'),
  token('vercel-app-token', 'Vercel integration or app token', /(?:vci_|vca_|vcr_)[A-Za-z0-9]{56,128}/, [
    'vci_{{alnum:56}}',
    'vca_{{alnum:56}}',
    'vcr_{{alnum:56}}',
  ]),
  token('vercel-ai-gateway-key', 'Vercel AI Gateway key', /vck_[A-Za-z0-9]{56,128}/, 'vck_{{alnum:56}}'),
  named('vercel-older-token', 'Vercel token, older form', ['vercel'], /[A-Za-z0-9]{24}/, '{{alnum:24}}'),
];
