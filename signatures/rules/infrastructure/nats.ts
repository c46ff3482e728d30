import { token } from '../builders.ts';

export default [
  token('nats-seed', 'NATS NKey seed', /(?:SOA|SAA|SUA|SNA|SCA|SXA)(?=[A-Z]{0,54}\d)[A-Z2-7]{55}/, 'SUA{{base32:55}}', {
    ignores: ['U{{base32:55}}'],
  }),
];
