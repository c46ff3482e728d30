import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'packagist-token',
    'Private Packagist token',
    /packagist_(?:ort|out|uut|cut)_[0-9a-f]{60,96}/,
    'packagist_ort_{{hex:68}}',
  ),
  distinctToken(
    'packagist-api-secret',
    'Private Packagist API secret',
    /packagist_acs_[0-9a-f]{64,96}/,
    'packagist_acs_{{hex:72}}',
    { ignores: ['packagist_ack_{{hex:28}}'] },
  ),
];
