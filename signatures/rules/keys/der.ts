import { rule } from '../builders.ts';

export default [
  // These are the fixed bytes with which each structure opens: its version and its algorithm.
  rule(
    'der-private-key',
    'Private key in base64 without PEM labels',
    /(?<![A-Za-z0-9+/])(?:MII[A-Za-z0-9+/]{3}(?:IBAAK|IBADANBgkqhkiG9w0BAQEFAAS)[A-Za-z0-9+/]{600,12000}|(?:MIGHAgEAMBMGByqGSM49|MHcCAQEEI)[A-Za-z0-9+/]{140,170}|MC4CAQAwBQYDK2VwBCIEI[A-Za-z0-9+/]{43})={0,2}/,
    {
      specificity: 'carrier',
      matches: ['key = "{{key:rsa-der}}"'],
      ignores: ['MIIBIjANBgkqhkiG9w0BAQEFAAOCAQ8A{{base64:700}}'],
    },
  ),
  // A store is usually locked by a passphrase, and may hold only certificates.
  rule(
    'pkcs12-key-store',
    'PKCS #12 key store',
    /\x02\x01\x03\x30\x82[\s\S]{2}\x06\x09\x2a\x86\x48\x86\xf7\x0d\x01\x07\x01[\s\S]{400}|(?<![A-Za-z0-9+/])MII[A-Za-z0-9+/]{3}IBAzCC[A-Za-z0-9+/]{400,16000}/,
    {
      action: 'warn',
      specificity: 'carrier',
      matches: ['MIIJ{{alnum:2}}IBAzCC{{base64:900}}'],
      ignores: ['MIIJ{{alnum:2}}CCAzCC{{base64:900}}'],
    },
  ),
];
