import { distinctToken } from '../builders.ts';

export default [
  distinctToken(
    'mercury-api-token',
    'Mercury API token',
    /mercury_production_[A-Za-z]{3,6}_[A-Za-z0-9]{40,50}_yrucrem/,
    'mercury_production_wma_{{alnum:45}}_yrucrem',
  ),
];
