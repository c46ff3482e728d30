import { crc32 } from 'node:zlib';
import { base32, base64, base64url, concat, crc16, crcHex, littleEndian, withBase62Crc } from '../encodings.ts';
import { rsaKey } from '../keys.ts';
import { ALPHABETS } from '../random.ts';
import { fileOrValue, named, paired, token } from './format.ts';

const checked =
  (prefix, template, separator = '') =>
  (r) => {
    const body = r.fill(template);
    return prefix + body + separator + crcHex(body);
  };

function serviceAccount(r) {
  const project = r.fill('orders-{number:6}');
  const account = {
    type: 'service_account',
    project_id: project,
    private_key_id: r.fill('{hex:40}'),
    private_key: rsaKey(r).export({ format: 'pem', type: 'pkcs8' }),
    client_email: `deploy@${project}.iam.gserviceaccount.com`,
    client_id: r.fill('1{digits:20}'),
  };
  return JSON.stringify(account, null, 2);
}

function natsSeed(r) {
  const role = ALPHABETS.B32.indexOf(r.pick('OAUNCX'));
  const body = concat([(ALPHABETS.B32.indexOf('S') << 3) | (role >> 2), (role & 3) << 6], r.bytes(32));
  return base32(concat(body, littleEndian(crc16(body), 2)));
}

function onePasswordAccount(r) {
  const account = {
    signInAddress: r.fill('{az:8}.1password.com'),
    email: r.fill('{b32:13}@1passwordserviceaccounts.com'),
    srpX: r.fill('{hex:64}'),
    muk: { alg: 'A256GCM', k: base64url(r.bytes(32)), kty: 'oct', kid: 'mp' },
    deviceUuid: r.fill('{b32:26}'),
  };
  return `ops_${base64(JSON.stringify(account))}`;
}

function confluentSecret(r) {
  const body = r.fill('{b64:54}');
  return `cflt${body}${base64(littleEndian(crc32(body))).slice(0, 6)}`;
}

const presignedBedrockCall = (r) =>
  r.fill(
    'bedrock.amazonaws.com/?Action=CallWithBearerToken&X-Amz-Algorithm=AWS4-HMAC-SHA256' +
      '&X-Amz-Credential=ASIA{B32:16}%2F20260301%2Fus-east-1%2Fbedrock%2Faws4_request&X-Amz-Expires=43200' +
      '&X-Amz-Security-Token={alnum:300-600}&X-Amz-Signature={hex:64}&Version=1',
  );

export const CLOUD = [
  token('AWS access key ID', 'AWS_ACCESS_KEY_ID S3_ACCESS_KEY', 'AKIA{B32:16}'),
  named('AWS secret access key', 'AWS_SECRET_ACCESS_KEY AWS_SECRET_KEY S3_SECRET_ACCESS_KEY', '{b64:40}'),
  paired(
    'AWS temporary key ID',
    'AWS_ACCESS_KEY_ID',
    { AWS_SECRET_ACCESS_KEY: '{b64:40}', AWS_SESSION_TOKEN: '{bytes:400}' },
    'ASIA{B32:16}',
  ),
  named('AWS session token', 'AWS_SESSION_TOKEN AWS_SECURITY_TOKEN', '{bytes:<100-300|600-900>}'),
  token(
    'AWS Bedrock long-term key',
    'AWS_BEARER_TOKEN_BEDROCK BEDROCK_API_KEY',
    (r) => `ABSK${base64(r.fill('BedrockAPIKey-{az09:4}-at-{digits:12}:{bytes:44}'))}`,
  ),
  token(
    'AWS Bedrock short-term key',
    'AWS_BEARER_TOKEN_BEDROCK',
    (r) => `bedrock-api-key-${base64(presignedBedrockCall(r))}`,
  ),
  token('AWS AppSync key', 'APPSYNC_API_KEY GRAPHQL_API_KEY', 'da2-{az09:26}'),
  token('Amazon MWS token', 'MWS_AUTH_TOKEN', 'amzn.mws.{uuid}'),
  token('Google API key', 'GOOGLE_API_KEY GEMINI_API_KEY YOUTUBE_KEY', 'AIzaSy{url:33}'),
  fileOrValue('Google service account', 'service-account.json', 'GOOGLE_CREDENTIALS GCP_SA_KEY', serviceAccount, (r) =>
    base64(serviceAccount(r)),
  ),
  token('Google OAuth client secret', 'GOOGLE_CLIENT_SECRET', 'GOCSPX-{url:28}'),
  token('Google OAuth access token', 'GOOGLE_ACCESS_TOKEN', 'ya29.<|c.>{url:120-220}'),
  named('Google OAuth refresh token', 'GOOGLE_REFRESH_TOKEN GMAIL_REFRESH_TOKEN', '1//0{url:80-110}'),
  paired('Google Storage HMAC key', 'GCS_SECRET GCS_HMAC_SECRET', { GCS_ACCESS_ID: 'GOOG{AZ09:57}' }, '{b64:40}'),
  named('Google reCAPTCHA secret', 'RECAPTCHA_SECRET_KEY RECAPTCHA_PRIVATE_KEY', '6L{url:38}'),
  token('Cloudflare user token', 'CLOUDFLARE_API_TOKEN CF_API_TOKEN', checked('cfut_', '{alnum:40}')),
  token('Cloudflare account token', 'CLOUDFLARE_API_TOKEN CF_API_TOKEN', checked('cfat_', '{alnum:40}')),
  token('Cloudflare global key', 'CLOUDFLARE_API_KEY CF_API_KEY', checked('cfk_', '{alnum:40}')),
  named('Cloudflare token, older', 'CLOUDFLARE_API_TOKEN CLOUDFLARE_TOKEN', '{url:40}'),
  named('Cloudflare global key, older', 'CLOUDFLARE_API_KEY CLOUDFLARE_GLOBAL_KEY', '{hex:37}'),
  token('Cloudflare Origin CA key', 'CLOUDFLARE_API_USER_SERVICE_KEY', 'v1.0-{hex:24}-{hex:146}'),
  token('DigitalOcean personal token', 'DIGITALOCEAN_TOKEN DO_TOKEN', 'dop_v1_{hex:64}'),
  token('DigitalOcean OAuth token', 'DIGITALOCEAN_ACCESS_TOKEN', '<doo|dor>_v1_{hex:64}'),
  paired(
    'Alibaba access key',
    'ALIBABA_CLOUD_ACCESS_KEY_SECRET OSS_ACCESS_KEY_SECRET',
    { ALIBABA_CLOUD_ACCESS_KEY_ID: 'LTAI{alnum:12-21}' },
    '{alnum:30}',
  ),
  named('IBM Cloud key', 'IBM_CLOUD_API_KEY IBMCLOUD_API_KEY', '{url:44}'),
  named('Yandex Cloud key', 'YANDEX_API_KEY YC_API_KEY', 'AQVN{url:35-38}'),
  named('Scaleway secret key', 'SCALEWAY_SECRET_KEY', '{uuid}'),
  named('Vultr key', 'VULTR_API_KEY', '{AZ09:36}'),
  token('UpCloud token', 'UPCLOUD_TOKEN', 'ucat_{alnum:24-32}'),
  paired('Exoscale secret', 'EXOSCALE_API_SECRET', { EXOSCALE_API_KEY: 'EXO{alnum:24-30}' }, '{url:40-60}'),
  token('Akamai EdgeGrid token', 'AKAMAI_CLIENT_TOKEN AKAMAI_ACCESS_TOKEN', 'akab-{az09:16}-{az09:16}'),
  named('Fastly token', 'FASTLY_API_TOKEN FASTLY_API_KEY', '{url:32}'),
  token('Vercel personal token', 'VERCEL_TOKEN', withBase62Crc('vcp_', 50)),
  token(
    'Vercel app token',
    'VERCEL_ACCESS_TOKEN AI_GATEWAY_API_KEY',
    ...['vci_', 'vca_', 'vcr_', 'vck_'].map((prefix) => withBase62Crc(prefix, 50)),
  ),
  named('Vercel token, older', 'VERCEL_TOKEN VERCEL_API_TOKEN', '{alnum:24}'),
  token('Netlify token', 'NETLIFY_AUTH_TOKEN', 'nfp_{alnum:36}'),
  token('Heroku token', 'HEROKU_API_KEY', 'HRKU-AA{url:58}', 'HRKU-{uuid}'),
  named('Heroku key, older', 'HEROKU_API_KEY HEROKU_TOKEN', '{uuid}'),
  token('Fly.io token', 'FLY_API_TOKEN', 'FlyV1 fm2_{bytes:380-500}', 'FlyV1 fm2_{bytes:300-360},fm2_{bytes:100-150}'),
  token('Render key', 'RENDER_API_KEY', 'rnd_{alnum:28}'),
  token('Scalingo token', 'SCALINGO_API_TOKEN', 'tk-us-{url:48}'),
  named('ngrok token', 'NGROK_AUTHTOKEN NGROK_API_KEY', '{alnum:27}_{alnum:21}'),
  token('Vault service token', 'VAULT_TOKEN', 'hvs.{url:<24|90-120>}'),
  token('Vault batch token', 'VAULT_TOKEN', 'hvb.{url:138-300}'),
  token('Vault recovery token', 'VAULT_RECOVERY_TOKEN', 'hvr.{url:24-130}'),
  named('Vault token, older', 'VAULT_TOKEN VAULT_ROOT_TOKEN', 's.{alnum:24}'),
  named('Vault AppRole secret ID', 'VAULT_SECRET_ID APPROLE_SECRET_ID', '{uuid}'),
  token('Terraform token', 'TFE_TOKEN TF_API_TOKEN', '{alnum:14}.atlasv1.{alnum:67}'),
  token('Pulumi token', 'PULUMI_ACCESS_TOKEN', 'pul-{hex:40}'),
  token('Doppler personal token', 'DOPPLER_TOKEN', 'dp.<pt|ct>.{alnum:40-44}'),
  token('Doppler service token', 'DOPPLER_TOKEN', 'dp.st.<|prd.>{alnum:40-44}'),
  token('Doppler account token', 'DOPPLER_TOKEN', 'dp.<sa|scim|audit>.{alnum:40-44}'),
  token('1Password service account', 'OP_SERVICE_ACCOUNT_TOKEN', onePasswordAccount),
  token('1Password secret key', 'OP_SECRET_KEY', 'A3-{AZ09:6}-{AZ09:6}<-|>{AZ09:5}-{AZ09:5}-{AZ09:5}-{AZ09:5}'),
  token(
    'Tailscale key',
    'TAILSCALE_API_KEY TS_AUTHKEY',
    'tskey-<auth|api|client|scim|webhook>-{alnum:8-40}-{alnum:16-60}',
  ),
  named('Kubernetes bootstrap token', 'KUBEADM_TOKEN BOOTSTRAP_TOKEN', '{az09:6}.{az09:16}'),
  token('OpenShift token', 'OPENSHIFT_TOKEN', 'sha256~{url:43}'),
  token('Docker Swarm join token', 'SWARM_JOIN_TOKEN', 'SWMTKN-1-{az09:50}-{az09:25}'),
  token('Docker Swarm unlock key', 'SWARM_UNLOCK_KEY', 'SWMKEY-1-{b64:43}'),
  token('NATS seed', 'NATS_NKEY_SEED', natsSeed),
  token('Defined Networking key', 'DN_API_KEY', 'dnkey-{B32:26}-{B32:52}'),
  token('Infracost key', 'INFRACOST_API_KEY', 'ico-{alnum:32}'),
  token('Prefect key', 'PREFECT_API_KEY', 'pnu_{alnum:36}'),
  token('Zuplo key', 'ZUPLO_API_KEY', checked('zpka_', '{az09:32}', '_')),
  token('Unkey root key', 'UNKEY_ROOT_KEY', 'unkey_{alnum:20-32}'),
  token('Confluent secret', 'CONFLUENT_CLOUD_API_SECRET', confluentSecret),
  named('Confluent secret, older', 'CONFLUENT_CLOUD_API_SECRET KAFKA_API_SECRET', '{b64:64}'),
];
