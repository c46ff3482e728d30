import { distinctToken } from '../builders.ts';

export default [
  distinctToken('clojars-deploy-token', 'Clojars deploy token', /CLOJARS_[0-9a-f]{60}/, 'CLOJARS_{{hex:60}}'),
];
