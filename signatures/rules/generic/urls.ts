import { rule, sequence } from '../builders.ts';

/** The password runs to the last `@` before the host, since people often leave one unescaped. */
const LOGIN =
  /:\/\/(?<user>[^\s:/?#"'`<>\\]{0,128}):(?<value>[^\s/"'`<>\\]{3,256})@(?<host>\[[0-9a-f:]{2,45}\]|[\w.${}%-]{1,253})/;

function urlPassword(id: string, name: string, schemes: string[]) {
  const scheme = schemes[0];
  return rule(id, name, sequence(`(?:${schemes.join('|')})`, /(?:\+\w{1,20})?/, LOGIN), {
    specificity: 'context',
    check: 'url-password',
    matches: [
      `${scheme}://app:{{alnum:20}}@db.internal:5000/orders`,
      `${scheme}://app:Harbour{{text(-)}}Lights{{digits:2}}@10.4.0.7`,
    ],
    ignores: [
      `${scheme}://user:password@localhost/orders`,
      `${scheme}://app:\${DB_PASSWORD}@db.internal`,
      `${scheme}://app:<password>@db.internal`,
    ],
  });
}

export default [
  urlPassword('postgres-url-password', 'Password in a PostgreSQL URL', ['postgres', 'postgresql', 'postgis']),
  urlPassword('mysql-url-password', 'Password in a MySQL URL', ['mysql', 'mysql2', 'mysqlx', 'mariadb']),
  urlPassword('mongodb-url-password', 'Password in a MongoDB URL', ['mongodb']),
  urlPassword('redis-url-password', 'Password in a Redis URL', ['redis', 'rediss', 'valkey']),
  urlPassword('amqp-url-password', 'Password in an AMQP URL', ['amqp', 'amqps']),
  rule(
    'database-url-parameter-password',
    "Password in a database URL's parameters",
    /(?:postgres|postgresql|mysql|mariadb|sqlserver|clickhouse|redis|rediss)(?:\+\w{1,20})?:\/\/(?:[^\s/@"'`]{1,128}@)?(?<host>[\w.-]{1,253})(?![\w.@-])[^\s"'`]{0,300}?[?&;]password=(?<value>[^\s&;#"'`<>\\]{6,128})/,
    {
      specificity: 'carrier',
      check: 'url-password',
      matches: ['postgresql://db.corp.net/orders?user=app&password={{alnum:20}}'],
      ignores: [
        'postgresql://localhost/orders?user=app&password=secret',
        'postgresql://db.corp.net/orders?password=${PASSWORD}',
      ],
    },
  ),
  rule('url-password', 'Password in a URL', LOGIN, {
    specificity: 'carrier',
    check: 'url-password',
    matches: [
      'https://deploy:{{alnum:24}}@git.corp.net/shop.git',
      'ftp://backup:{{percent({{alnum:8}}@{{alnum:8}})}}@files.corp.net',
    ],
    ignores: [
      'https://user:pass@example.com',
      'ssh://git@git.corp.net:22/shop.git',
      'http://localhost:3000/@scope/name',
    ],
  }),
  rule('doubtful-url-password', 'Possible password in a URL', LOGIN, {
    action: 'warn',
    specificity: 'generic',
    check: 'doubtful-url-password',
    matches: [
      'postgres://app:{{alnum:24}}@localhost/orders',
      'ftp://backup:{{text(sun)}}flower@files.corp.net',
      'postgres://app:Harbour{{text(-)}}Lights{{digits:2}}@db/orders',
    ],
    ignores: ['amqp://guest:guest@localhost', 'postgres://app:orders@db/orders'],
  }),
  rule(
    'url-token',
    'Token as the user of a URL',
    /https:\/\/(?<value>[0-9a-f]{40})(?::(?:x-oauth-basic)?)?@[\w.-]{3,253}/,
    {
      specificity: 'carrier',
      matches: ['https://{{hex:40}}@git.corp.net/shop.git'],
      ignores: ['https://{{hex:32}}@o1.ingest.sentry.io/2'],
    },
  ),
];
