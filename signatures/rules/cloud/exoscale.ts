import { named, paired } from '../builders.ts';

export default [
  paired(
    'exoscale-secret-after-key',
    'Exoscale API secret beside its key',
    { shape: /EXO[A-Za-z0-9]{24,30}/, sample: 'EXO{{hex:24}}' },
    { shape: /[\w-]{40,60}/, sample: '{{base64url:43}}' },
  ),
  named('exoscale-api-secret', 'Exoscale API secret', ['exoscale'], /[\w-]{40,60}/, '{{base64url:43}}'),
];
