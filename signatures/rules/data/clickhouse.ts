import { token } from '../builders.ts';

export default [
  token(
    'clickhouse-api-secret',
    'ClickHouse Cloud API secret',
    /4b1d(?![0-9a-f]{38})[A-Za-z0-9]{38}/,
    '4b1d{{alnum:38}}',
    { ignores: ['4b1d{{hex:38}}'] },
  ),
];
