import { anyCase, named, rule, sequence, token } from '../builders.ts';

const FIELD = `(?:${anyCase('password', 'passwd', '_pass', '-pass', '_pwd', 'token', 'secret', 'key')})`;
const MANIFEST = 'apiVersion: v1\nkind: Secret\nmetadata:\n  name: orders\n';

export default [
  rule(
    'kubernetes-secret',
    'Credential in a Kubernetes Secret',
    sequence(FIELD, /(?<assignment>"?: {1,4}["']?)(?<value>[!#-&(-~]{8,400})(?=["'\s]|$)/),
    {
      specificity: 'carrier',
      near: /kind"?: {0,4}["']?Secret\b/,
      check: 'kubernetes-secret-value',
      matches: [
        `${MANIFEST}data:\n  password: {{base64({{alnum:20}})}}`,
        `${MANIFEST}stringData:\n  api-key: {{alnum:32}}`,
      ],
      ignores: [
        `${MANIFEST}data:\n  password: {{base64(changeme-please)}}`,
        `${MANIFEST}data:\n  tls.key: {{base64(-----BEGIN PRIVATE KEY-----\n-----END PRIVATE KEY-----)}}`,
        `${MANIFEST}data:\n  password: ENC[AES256_GCM,data:{{base64:32}},type:str]`,
      ],
    },
  ),
  rule(
    'kubeconfig-token',
    'Token in a kubeconfig file',
    /\buser:\s{1,20}(?:(?:client-[a-z-]{3,16}|username): \S{1,200}\s{1,20}){0,3}token: {1,4}["']?(?!eyJ)(?<value>[\w.:~+/=-]{20,2000})/,
    {
      specificity: 'carrier',
      check: 'generated-secret',
      matches: [
        'users:\n- name: deploy\n  user:\n    token: {{alnum:64}}',
        'user:\n  client-certificate: a.crt\n  token: {{alnum:64}}',
      ],
      ignores: ['users:\n- name: deploy\n  user:\n    token: REDACTED'],
    },
  ),
  named(
    'kubernetes-bootstrap-token',
    'Kubernetes bootstrap token',
    ['bootstrap', 'kubeadm', 'join token'],
    /[a-z0-9]{6}\.[a-z0-9]{16}/,
    '{{loweralnum:6}}.{{loweralnum:16}}',
    {
      matches: ['kubeadm join 10.4.0.7:6443 --token {{loweralnum:6}}.{{loweralnum:16}}'],
      ignores: ['kubeadm join --token abcdef.0123456789abcdef'],
    },
  ),
  token(
    'openshift-token',
    'OpenShift OAuth token',
    /(?<!\bname"?: "?)sha256~[\w-]{43}/,
    'oc login --token=sha256~{{base64url:43}}',
    {
      // A token's object is named by the token's hash, which has the same shape.
      ignores: ['kind: OAuthAccessToken\nmetadata:\n  name: sha256~{{base64url:43}}'],
    },
  ),
];
