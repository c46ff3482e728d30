import { token } from '../builders.ts';

export default [
  token('lob-api-key', 'Lob API key', /(?:live_|test_)[0-9a-f]{35}/, ['live_{{hex:35}}', 'test_{{hex:35}}'], {
    ignores: ['def test_rejects_a_request_without_any_header():', 'live_pub_{{hex:31}}'],
  }),
];
