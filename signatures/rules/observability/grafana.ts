import { distinctToken, token } from '../builders.ts';

export default [
  distinctToken(
    'grafana-service-account-token',
    'Grafana service account token',
    /glsa_[A-Za-z0-9]{32}_[0-9a-f]{8}/,
    'glsa_{{alnum:32}}_{{hex:8}}',
  ),
  token(
    'grafana-cloud-token',
    'Grafana Cloud access policy token',
    /glc_[A-Za-z0-9+/]{56,600}={0,2}/,
    'glc_eyJ{{base64:120}}',
  ),
  token(
    'grafana-api-key',
    'Grafana API key',
    /eyJrIjoi[A-Za-z0-9+/]{60,400}={0,2}(?![.+/])/,
    '{{base64({"k":"{{alnum:32}}","n":"deploy","id":1})}}',
  ),
];
