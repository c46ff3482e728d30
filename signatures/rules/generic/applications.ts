import { named, rule } from '../builders.ts';

export default [
  rule(
    'django-secret-key',
    'Django SECRET_KEY setting',
    /SECRET_KEY["']?[ \t]{0,8}[=:,][ \t]{0,8}["']?(?!django-insecure-)(?<value>[a-z0-9!@#$%^&*()_=+-]{50})(?=["'\s]|$)/,
    {
      specificity: 'context',
      check: 'random-token',
      matches: ["SECRET_KEY = '{{[a-z0-9!@#$%^&*(_=+)-]:50}}'"],
      ignores: ["SECRET_KEY = 'django-insecure-{{loweralnum:34}}'"],
    },
  ),
  rule(
    'laravel-application-key',
    'Laravel application key',
    /APP_KEY["']?[ \t]{0,8}[=:][ \t]{0,8}["']?base64:(?<value>[A-Za-z0-9+/]{43}=)/,
    { specificity: 'context', matches: ['APP_KEY=base64:{{base64:43}}='], ignores: ['APP_KEY=base64:'] },
  ),
  named('rails-master-key', 'Rails master key', ['rails master'], /[0-9a-f]{32}/, '{{hex:32}}'),
  rule(
    'one-time-password-url',
    'One-time password seed in a URL',
    /otpauth:\/\/[ht]otp\/[^\s"']{0,200}?[?&;]secret=(?<value>[A-Za-z2-7]{16,128})/,
    {
      specificity: 'context',
      check: 'random-token',
      matches: ['otpauth://totp/Shop:ana?secret={{base32:32}}&issuer=Shop'],
      ignores: ['otpauth://totp/Shop:ana?secret=JBSWY3DPEHPK3PXP'],
    },
  ),
  named(
    'one-time-password-seed',
    'One-time password seed',
    ['totp', 'otp_', 'otp:', '2fa', 'mfa_'],
    /[A-Z2-7]{32}|[A-Z2-7]{16}/,
    '{{base32:32}}',
    { action: 'warn' },
  ),
];
