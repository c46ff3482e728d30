import { named, token, UUID } from '../builders.ts';

export default [
  token(
    'vault-service-token',
    'HashiCorp Vault service token',
    /hvs\.[\w-]{24,400}/,
    ['hvs.{{alnum:24}}', 'hvs.{{base64url:95}}'],
    { ignores: ['hvs.readSecretVersionMetadata()'] },
  ),
  token('vault-batch-token', 'HashiCorp Vault batch token', /hvb\.[\w-]{100,1000}/, 'hvb.{{base64url:160}}'),
  token('vault-recovery-token', 'HashiCorp Vault recovery token', /hvr\.[\w-]{24,400}/, 'hvr.{{base64url:24}}'),
  named(
    'vault-older-token',
    'HashiCorp Vault token, older form',
    ['vault', 'root token'],
    /s\.[A-Za-z0-9]{24}/,
    's.{{alnum:24}}',
  ),
  named('vault-approle-secret-id', 'HashiCorp Vault AppRole secret id', ['secret id'], UUID, [], {
    near: /vault|app_?role|(?<![a-z])role(?:[_-]?id\b| id ?[:=])/i,
    matches: ['role_id = "{{uuid}}"\nsecret_id = "{{uuid}}"'],
    ignores: ['role_id = "{{uuid}}"', 'SecretID: "{{uuid}}", Roles: []', 'role_secret_id_accessor_id = "{{uuid}}"'],
  }),
  token(
    'terraform-api-token',
    'HCP Terraform API token',
    /[A-Za-z0-9]{14}\.atlasv1\.[\w-]{60,100}/,
    '{{alnum:14}}.atlasv1.{{alnum:67}}',
  ),
];
