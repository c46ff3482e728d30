import { named } from '../builders.ts';

export default [
  named('pagerduty-api-key', 'PagerDuty API key', ['pager duty', 'pd_api'], /[\w+-]{20}/, 'u+{{alnum:18}}'),
];
