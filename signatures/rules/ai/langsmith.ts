import { distinctToken } from '../builders.ts';

export default [
  distinctToken('langsmith-api-key', 'LangSmith API key', /lsv2_(?:pt|sk)_[0-9a-f]{32}_[0-9a-f]{10}/, [
    'lsv2_pt_{{hex:32}}_{{hex:10}}',
    'lsv2_sk_{{hex:32}}_{{hex:10}}',
  ]),
];
