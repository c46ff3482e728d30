import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'shopify-admin-token',
    'Shopify Admin API access token',
    /shpat_[0-9a-fA-F]{32,64}/,
    'shpat_{{hex:32}}',
  ),
  distinctToken('shopify-shared-secret', 'Shopify app shared secret', /shpss_[0-9a-fA-F]{32,64}/, 'shpss_{{hex:32}}'),
  distinctToken('shopify-app-token', 'Shopify custom or private app token', /(?:shpca_|shppa_)[0-9a-fA-F]{32,64}/, [
    'shpca_{{hex:32}}',
    'shppa_{{hex:32}}',
  ]),
];
