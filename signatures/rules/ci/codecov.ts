import { named, UUID } from '../builders.ts';

export default [
  named('codecov-upload-token', 'Codecov upload token', ['codecov'], UUID, '{{uuid}}', {
    ignores: ['https://codecov.io/gh/shop/badge.svg?token={{upperalnum:10}}'],
  }),
];
