import { base64, base64url } from '../encodings.ts';
import { ecKey } from '../keys.ts';
import { ALPHABETS } from '../random.ts';
import { fileOrValue, named, paired, token } from './format.ts';

const coinbaseKey = (r) =>
  JSON.stringify(
    {
      name: r.fill('organizations/{uuid}/apiKeys/{uuid}'),
      privateKey: ecKey(r).export({ format: 'pem', type: 'sec1' }),
    },
    null,
    2,
  );

const mapboxSecret = (r) =>
  `sk.${base64url(JSON.stringify({ u: r.fill('{az:8-12}'), a: r.fill('c{az09:24}') }))}.${base64url(r.bytes(16))}`;

export const MESSAGING = [
  token('Slack bot token', 'SLACK_BOT_TOKEN SLACK_TOKEN', 'xoxb-<|{number:10-13}->{number:10-13}-{alnum:24}'),
  token('Slack user token', 'SLACK_USER_TOKEN', 'xoxp-{number:10-13}-{number:10-13}-{number:10-13}-{hex:32}'),
  token('Slack app token', 'SLACK_APP_TOKEN', 'xapp-1-A{AZ09:10}-{number:13}-{hex:64}'),
  token('Slack rotating token', 'SLACK_CONFIG_TOKEN', 'xoxe.<xoxp|xoxb>-1-{alnum:163-166}'),
  token('Slack refresh token', 'SLACK_REFRESH_TOKEN', 'xoxe-1-{alnum:146-147}'),
  token(
    'Slack browser token',
    'SLACK_TOKEN SLACK_COOKIE',
    'xoxc-{number:10-13}-{number:10-13}-{number:10-13}-{hex:64}',
    'xoxd-{bytes:80-160}',
    (r) => `xoxd-${encodeURIComponent(r.fill('{bytes:80-160}'))}`,
  ),
  token(
    'Slack legacy token',
    'SLACK_TOKEN',
    '<xoxa|xoxr>-2-{alnum:24-48}',
    '<xoxs|xoxo>-{number:11}-{number:11}-{number:12}-{hex:10-64}',
  ),
  token('Slack webhook', 'SLACK_WEBHOOK_URL', 'https://hooks.slack.com/services/T{AZ09:8-12}/B{AZ09:8-12}/{alnum:24}'),
  token(
    'Slack workflow URL',
    'SLACK_WORKFLOW_URL',
    'https://hooks.slack.com/workflows/T{AZ09:10}/A{AZ09:10}/{number:18}/{alnum:24}',
    'https://hooks.slack.com/triggers/T{AZ09:10}/{number:13}/{hex:32}',
  ),
  token(
    'SendGrid key',
    'SENDGRID_API_KEY SMTP_PASSWORD',
    (r) => `SG.${base64url(r.bytes(16))}.${base64url(r.bytes(32))}`,
  ),
  named('Twilio auth token', 'TWILIO_AUTH_TOKEN TWILIO_TOKEN', '{hex:32}'),
  paired(
    'Twilio API secret',
    'TWILIO_API_SECRET TWILIO_API_KEY_SECRET',
    { TWILIO_API_KEY: 'SK{hex:32}' },
    '{alnum:32}',
  ),
  token(
    'Telegram bot token',
    'TELEGRAM_BOT_TOKEN BOT_TOKEN',
    '{number:8-10}:AA{url:33}',
    'https://api.telegram.org/bot{number:8-10}:AA{url:33}/sendMessage',
  ),
  token(
    'Discord bot token',
    'DISCORD_TOKEN BOT_TOKEN',
    (r) => base64url(r.fill(r.pick(['{number:18}', '1{digits:18}']))) + r.fill('.{url:6}.{url:27-38}'),
  ),
  token(
    'Discord webhook',
    'DISCORD_WEBHOOK_URL',
    'https://<discord|discordapp>.com/api/webhooks/{number:17-19}/{url:68}',
  ),
  token(
    'Teams webhook',
    'TEAMS_WEBHOOK_URL',
    'https://{az:8}.webhook.office.com/webhookb2/{uuid}@{uuid}/IncomingWebhook/{hex:32}/{uuid}',
  ),
  token(
    'Power Automate URL',
    'TEAMS_WORKFLOW_URL',
    'https://default{hex:30}.{hex:2}.environment.api.powerplatform.com:443/powerautomate/automations/direct' +
      '/workflows/{hex:32}/triggers/manual/paths/invoke?api-version=1&sp=%2Ftriggers%2Fmanual%2Frun&sv=1.0&sig={url:43}',
  ),
  token('Standard Webhooks secret', 'WEBHOOK_SECRET SVIX_SECRET', '<whsec|whsk>_{bytes:24-64}'),
  named('Mailgun key, older', 'MAILGUN_API_KEY MAILGUN_SECRET', 'key-{hex:32}'),
  named('Mailgun key', 'MAILGUN_API_KEY MAILGUN_SIGNING_KEY', '{hex:32}-{hex:8}-{hex:8}'),
  token('Mailchimp key', 'MAILCHIMP_API_KEY', '{hex:32}-us{number:1-2}'),
  token('Brevo key', 'BREVO_API_KEY', 'xkeysib-{hex:64}-{alnum:16}'),
  token('Resend key', 'RESEND_API_KEY', 're_{alnum:8}_{alnum:24}'),
  named('Postmark token', 'POSTMARK_SERVER_TOKEN POSTMARK_API_KEY', '{uuid}'),
  token('MailerSend token', 'MAILERSEND_API_KEY', 'mlsn.{alnum:30-100}'),
  named('Klaviyo key', 'KLAVIYO_PRIVATE_KEY KLAVIYO_API_KEY', 'pk_<|{alnum:6}_>{hex:34}'),
  token('OneSignal key', 'ONESIGNAL_REST_API_KEY', 'os_v2_<app|org>_{b32:103}'),
  named('Telnyx key', 'TELNYX_API_KEY', 'KEY{url:55}'),
  named('Mattermost token', 'MATTERMOST_TOKEN MATTERMOST_ACCESS_TOKEN', '{az09:26}'),
  named('Intercom token', 'INTERCOM_ACCESS_TOKEN', '{bytes:44}'),
  token('Zapier hook', 'ZAPIER_WEBHOOK_URL', 'https://hooks.zapier.com/hooks/catch/{number:7-8}/{az09:7}/'),
  named('Meta access token', 'FACEBOOK_ACCESS_TOKEN META_ACCESS_TOKEN WHATSAPP_TOKEN', 'EAA{alnum:80-240}'),
  token('Meta app token', 'FACEBOOK_APP_TOKEN', '{number:12-18}|{url:24-40}'),
  named(
    'X bearer token',
    'TWITTER_BEARER_TOKEN X_BEARER_TOKEN',
    `${'A'.repeat(21)}<|A>{alnum:14}%2B{alnum:24}%3D{alnum:40-50}`,
  ),
  named('Twitch secret', 'TWITCH_CLIENT_SECRET TWITCH_ACCESS_TOKEN', '{az09:30}'),
  token('Twitch stream key', 'TWITCH_STREAM_KEY', 'live_{number:8-12}_{alnum:30-36}'),
];

export const PAYMENTS = [
  token('Stripe live key', 'STRIPE_SECRET_KEY STRIPE_API_KEY', 'sk_live_{alnum:<24|99>}'),
  token('Stripe restricted key', 'STRIPE_API_KEY', 'rk_live_{alnum:<24|99>}'),
  token('Stripe test key', 'STRIPE_SECRET_KEY', '<sk|rk>_test_{alnum:<24|99>}'),
  token('Stripe webhook secret', 'STRIPE_WEBHOOK_SECRET', 'whsec_{alnum:<32|64>}'),
  token('Shopify admin token', 'SHOPIFY_ACCESS_TOKEN', 'shpat_{hex:32}'),
  token('Shopify shared secret', 'SHOPIFY_API_SECRET', 'shpss_{hex:32}'),
  token('Shopify app token', 'SHOPIFY_PASSWORD', '<shpca|shppa>_{hex:32}'),
  named('Square token', 'SQUARE_ACCESS_TOKEN', 'EAAA{url:60}', 'sq0atp-{url:22}'),
  token('Square OAuth secret', 'SQUARE_APPLICATION_SECRET', 'sq0csp-{url:43}'),
  paired('PayPal secret', 'PAYPAL_CLIENT_SECRET PAYPAL_SECRET', { PAYPAL_CLIENT_ID: 'A{url:79}' }, '{url:<44-79|80>}'),
  token('Braintree token', 'BRAINTREE_ACCESS_TOKEN', 'access_token$production${az09:16}${az09:32}'),
  paired(
    'Razorpay secret',
    'RAZORPAY_KEY_SECRET RAZORPAY_SECRET',
    { RAZORPAY_KEY_ID: 'rzp_live_{alnum:14}' },
    '{alnum:24}',
  ),
  token('Paystack key', 'PAYSTACK_SECRET_KEY', 'sk_<live|test>_{az09:40}'),
  token('Flutterwave key', 'FLW_SECRET_KEY', 'FLWSECK<|_TEST>-{hex:32}-X'),
  token('Plaid access token', 'PLAID_ACCESS_TOKEN', 'access-<sandbox|development|production>-{uuid}'),
  named('Plaid secret', 'PLAID_SECRET', '{hex:30}'),
  named('GoCardless token', 'GOCARDLESS_ACCESS_TOKEN', 'live_{url:40}'),
  token('Paddle key', 'PADDLE_API_KEY', 'pdl_live_apikey_{az09:26}_{alnum:22}_{alnum:3}'),
  token('Polar token', 'POLAR_ACCESS_TOKEN', 'polar_<oat|pat|at>_{url:20-100}'),
  token('Mercury token', 'MERCURY_API_TOKEN', 'mercury_production_{az:3-6}_{alnum:40-50}_yrucrem'),
  token('Ramp secret', 'RAMP_CLIENT_SECRET', 'ramp_sec_{alnum:48}'),
  fileOrValue('Coinbase key', 'cdp_api_key.json', 'COINBASE_CREDENTIALS', coinbaseKey),
  token('EasyPost key', 'EASYPOST_API_KEY', '<EZAK|EZTK>{alnum:54}'),
  token('Shippo token', 'SHIPPO_API_KEY', 'shippo_<live|test>_{hex:40}'),
  token('Duffel token', 'DUFFEL_ACCESS_TOKEN', 'duffel_<live|test>_{url:43}'),
  named('Lob key', 'LOB_API_KEY', '<live|test>_{hex:35}'),
];

export const APPLICATIONS = [
  named('Okta token', 'OKTA_API_TOKEN OKTA_CLIENT_TOKEN', '<|SSWS >00{url:40}'),
  named('Auth0 secret', 'AUTH0_CLIENT_SECRET', '{url:64}'),
  named('Clerk key', 'CLERK_SECRET_KEY', 'sk_<live|test>_{alnum:32-48}'),
  token(
    'WorkOS key',
    'WORKOS_API_KEY',
    (r) => `sk_live_${base64(r.fill('key_01{AZ09:24},{alnum:25}')).replaceAll('=', '')}`,
  ),
  token('Notion token', 'NOTION_TOKEN', 'ntn_{digits:11}{alnum:35}'),
  named('Notion token, older', 'NOTION_TOKEN NOTION_API_KEY', 'secret_{alnum:43}'),
  token('Linear key', 'LINEAR_API_KEY', 'lin_api_{alnum:40}'),
  token('Figma token', 'FIGMA_TOKEN', 'figd_{url:40}', 'figp_{url:40-54}'),
  token('Postman key', 'POSTMAN_API_KEY', 'PMAK-{hex:24}-{hex:34}'),
  token('Postman collection key', 'POSTMAN_ACCESS_KEY', 'PMAT-{AZ09:26}'),
  token('HubSpot token', 'HUBSPOT_ACCESS_TOKEN', 'pat-<na1|eu1>-{uuid}'),
  token(
    'Salesforce access token',
    'SALESFORCE_ACCESS_TOKEN SF_SESSION_ID',
    (r) => r.fill('00D{alnum:12}!') + r.text(`${ALPHABETS.word}.`, 96),
  ),
  token(
    'Salesforce refresh token',
    'SALESFORCE_REFRESH_TOKEN',
    (r) => `5Aep861${r.text(`${ALPHABETS.word}.`, r.between(80, 90))}`,
  ),
  token('Dropbox token', 'DROPBOX_ACCESS_TOKEN', 'sl.{url:130-150}', 'sl.u.{url:130-1200}'),
  token('Contentful token', 'CONTENTFUL_MANAGEMENT_TOKEN', 'CFPAT-{url:43}'),
  token('Mapbox secret token', 'MAPBOX_DOWNLOADS_TOKEN', mapboxSecret),
  token('ClickUp token', 'CLICKUP_API_TOKEN', 'pk_{number:7-9}_{AZ09:32}'),
  named('Zendesk token', 'ZENDESK_API_TOKEN ZENDESK_TOKEN', '{alnum:40}'),
  token('Zoho token', 'ZOHO_REFRESH_TOKEN', '1000.{hex:32}.{hex:32}'),
  token('Typeform token', 'TYPEFORM_TOKEN', 'tfp_{word:40-59}'),
  token('ReadMe key', 'README_API_KEY', 'rdme_{az09:70}'),
  token('Adobe secret', 'ADOBE_CLIENT_SECRET', (r) => `p8e-${r.text(`${ALPHABETS.alnum}-`, 32)}`),
  token('Frame.io token', 'FRAMEIO_TOKEN', 'fio-u-{url:64}'),
  token('MaxMind key', 'MAXMIND_LICENSE_KEY', '{alnum:6}_{alnum:29}_mmk'),
  token('Adafruit IO key', 'ADAFRUIT_IO_KEY', 'aio_{alnum:28}'),
];
