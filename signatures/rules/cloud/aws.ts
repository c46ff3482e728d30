import { anyCase, distinctToken, named, paired, rule, sequence, token, UUID } from '../builders.ts';

const SECRET = /(?![0-9a-f]{40})[A-Za-z0-9+/]{40}/;

export default [
  token('aws-access-key-id', 'AWS access key id', /AKIA[A-Z0-9]{16}/, 'AKIA{{base32:16}}', {
    check: 'aws-key-id',
    ignores: ['AKIAIOSFODNN7EXAMPLE', 'AIDA{{base32:17}}', '?X-Amz-Credential=AKIA{{base32:16}}%2F20260101'],
  }),
  token(
    'aws-temporary-key-id',
    'AWS temporary access key id',
    /ASIA[A-Z0-9]{16}/,
    'aws_access_key_id = ASIA{{base32:16}}',
    { check: 'aws-key-id', near: /aws|secret|token|key|cred/i, ignores: ['key = ASIAPACIFICSOUTHEAST'] },
  ),
  named(
    'aws-secret-access-key',
    'AWS secret access key',
    ['aws secret', 'secret access', 'aws', 's3_'],
    SECRET,
    '{{base64:40}}',
    {
      matches: ['"SecretAccessKey": "{{base64:40}}"'],
      ignores: ['aws_secret_access_key = {{base64:30}}EXAMPLEKEY', 'aws_key = {{hex:40}}'],
    },
  ),
  paired(
    'aws-secret-after-key-id',
    'AWS secret access key beside its id',
    { shape: /(?:AKIA|ASIA)[A-Z0-9]{16}/, sample: 'AKIA{{base32:16}}' },
    { shape: SECRET, sample: '{{base64:40}}' },
  ),
  named(
    'aws-session-token',
    'AWS session token',
    ['aws session', 'aws security', 'session token', 'aws_token', 'security_token'],
    /[A-Za-z0-9+/]{100,4000}={0,2}/,
    '{{base64:356}}',
    { near: /aws|session[_. -]?token/i, ignores: ['?X-Amz-Security-Token={{alnum:356}}'] },
  ),
  token(
    'aws-bedrock-api-key',
    'Amazon Bedrock API key',
    /ABSK[A-Za-z0-9+/]{100,400}={0,2}/,
    'ABSK{{base64(BedrockAPIKey-{{loweralnum:4}}-at-{{digits:12}}:{{base64:60}})}}',
    { near: /ABSKQmVkcm9ja|bedrock/i },
  ),
  distinctToken(
    'aws-bedrock-short-term-key',
    'Amazon Bedrock short-term API key',
    /bedrock-api-key-[A-Za-z0-9+/]{100,6000}={0,2}/,
    'bedrock-api-key-{{base64:400}}',
  ),
  // These identify a caller for metering, are often shipped in clients, and are as long as a secret access key.
  rule(
    'aws-api-gateway-key',
    'Amazon API Gateway key',
    sequence(
      `(?:${anyCase('aws api key')}|apigateway [^\\n]{0,80}--api-key)`,
      /["' =:]{1,8}(?<value>[A-Za-z0-9]{40})(?![\w+/])/,
    ),
    {
      action: 'warn',
      specificity: 'format',
      check: 'generated-secret',
      matches: ['AWS_API_KEY = "{{alnum:40}}"', 'aws apigateway get-api-key --api-key {{alnum:40}}'],
      ignores: ['AWS_API_KEY_SECRET = "{{alnum:40}}"'],
    },
  ),
  token('aws-appsync-key', 'AWS AppSync API key', /da2-[a-z0-9]{26}/, 'da2-{{loweralnum:26}}', { action: 'warn' }),
  distinctToken(
    'amazon-mws-token',
    'Amazon Marketplace Web Service token',
    sequence(/amzn\.mws\./, UUID),
    'amzn.mws.{{uuid}}',
  ),
];
