import { distinctToken } from '../builders.ts';

export default [
  distinctToken('ramp-client-secret', 'Ramp client secret', /ramp_sec_[A-Za-z0-9]{48,64}/, 'ramp_sec_{{alnum:48}}', {
    ignores: ['ramp_id_{{alnum:40}}'],
  }),
];
