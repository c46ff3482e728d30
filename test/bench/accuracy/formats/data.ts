import { crc32 } from 'node:zlib';
import { base64, base64url, jwt, littleEndian } from '../encodings.ts';
import { ALPHABETS } from '../random.ts';
import { named, paired, token } from './format.ts';

const encodedJson = (r, value) => base64(r.fill(JSON.stringify(value)));

function grafanaServiceAccount(r) {
  const text = r.fill('glsa_{alnum:32}');
  return `${text}_${littleEndian(crc32(text)).toString('hex')}`;
}

function sentryOrganisation(r) {
  const claims = {
    iat: r.between(1.7e9, 1.79e9),
    url: 'https://sentry.io',
    region_url: 'https://us.sentry.io',
    org: '{az:8}',
  };
  return `sntrys_${encodedJson(r, claims)}_${r.fill('{b64:43}')}`;
}

export const AI = [
  token(
    'OpenAI project key',
    'OPENAI_API_KEY',
    ...[74, 58, 20].map((half) => `sk-proj-{url:${half}}T3BlbkFJ{url:${half}}`),
  ),
  token('OpenAI legacy key', 'OPENAI_API_KEY OPENAI_KEY', 'sk-{alnum:20}T3BlbkFJ{alnum:20}'),
  token('OpenAI service account key', 'OPENAI_API_KEY', 'sk-svcacct-{url:74}T3BlbkFJ{url:74}'),
  token('OpenAI admin key', 'OPENAI_ADMIN_KEY', 'sk-admin-{url:58}T3BlbkFJ{url:58}'),
  token('Anthropic API key', 'ANTHROPIC_API_KEY', 'sk-ant-api03-{url:93}AA'),
  token('Anthropic admin key', 'ANTHROPIC_ADMIN_KEY', 'sk-ant-admin01-{url:93}AA'),
  token('Anthropic OAuth token', 'ANTHROPIC_AUTH_TOKEN', 'sk-ant-<oat|ort>01-{url:95}'),
  token('Gemini express key', 'GEMINI_API_KEY', 'AQ.Ab8R{url:46}'),
  token('Hugging Face token', 'HF_TOKEN HUGGINGFACE_API_KEY', 'hf_{letters:34}'),
  token('Hugging Face organisation token', 'HF_TOKEN', 'api_org_{letters:34}'),
  token('Groq key', 'GROQ_API_KEY', 'gsk_{alnum:20}WGdyb3FY{alnum:24}'),
  token('OpenRouter key', 'OPENROUTER_API_KEY', 'sk-or-v1-{hex:64}'),
  token('xAI key', 'XAI_API_KEY', 'xai-<|token->{alnum:80}'),
  named('DeepSeek key', 'DEEPSEEK_API_KEY', 'sk-{hex:32}'),
  token('Perplexity key', 'PERPLEXITY_API_KEY', 'pplx-{alnum:48}'),
  token('Replicate token', 'REPLICATE_API_TOKEN', 'r8_{alnum:37}'),
  named('Mistral key', 'MISTRAL_API_KEY', '{alnum:32}'),
  named('Cohere key', 'COHERE_API_KEY', '{alnum:40}'),
  token('LangSmith key', 'LANGSMITH_API_KEY LANGCHAIN_API_KEY', 'lsv2_<pt|sk>_{hex:32}_{hex:10}'),
  token('Weights and Biases key', 'WANDB_API_KEY', 'wandb_v1_{word:77}'),
  named('Weights and Biases key, older', 'WANDB_API_KEY WANDB_KEY', '{hex:40}'),
  token('NVIDIA key', 'NVIDIA_API_KEY NGC_API_KEY', 'nvapi-{url:64}'),
  token('Together key', 'TOGETHER_API_KEY', 'tgp_v1_{url:43}'),
  token('Cerebras key', 'CEREBRAS_API_KEY', 'csk-{az09:48}'),
  named('Fireworks key', 'FIREWORKS_API_KEY', 'fw_{alnum:24}'),
  named('ElevenLabs key', 'ELEVENLABS_API_KEY ELEVEN_LABS_API_KEY', 'sk_{hex:48}'),
  named('Cursor key', 'CURSOR_API_KEY', 'key_{hex:64}'),
  token('Tavily key', 'TAVILY_API_KEY', 'tvly-<|dev-|prod->{alnum:32}'),
  named('Firecrawl key', 'FIRECRAWL_API_KEY', 'fc-{hex:32}'),
  token('Jina key', 'JINA_API_KEY', 'jina_{alnum:60}'),
  named('Voyage key', 'VOYAGE_API_KEY', 'pa-{url:43}'),
  token('LlamaCloud key', 'LLAMA_CLOUD_API_KEY', 'llx-{alnum:48}'),
  named('Stability key', 'STABILITY_API_KEY STABILITY_KEY', 'sk-{alnum:48}'),
  named('Moonshot key', 'MOONSHOT_API_KEY KIMI_API_KEY', 'sk-{alnum:48}'),
  token('MiniMax key', 'MINIMAX_API_KEY', 'sk-api-{url:119}'),
  named('Zhipu key', 'ZHIPUAI_API_KEY ZAI_API_KEY', '{hex:32}.{alnum:16}'),
  named('Ollama key', 'OLLAMA_API_KEY', '{hex:32}.{url:24}'),
  token('RunPod key', 'RUNPOD_API_KEY', 'rpa_{AZ09:40}{alnum:6}'),
  token('Runway key', 'RUNWAYML_API_SECRET', 'key_{hex:128}'),
  named('Deepgram key', 'DEEPGRAM_API_KEY', '{hex:40}'),
  named('AssemblyAI key', 'ASSEMBLYAI_API_KEY', '{hex:32}'),
  token('Devin token', 'DEVIN_API_KEY', 'cog_{b32:52}'),
  named('Brave Search key', 'BRAVE_API_KEY BRAVE_SEARCH_API_KEY', 'BSA{url:24-40}'),
  token('Apify token', 'APIFY_TOKEN', 'apify_api_{alnum:36}'),
];

/** Built from parts, so that this file holds nothing shaped like a login. */
export const loginUrl = (scheme, rest, user = '{user}', password = '{password}') =>
  `${scheme}://${user}:${password}@${rest}`;

const keyValues = (separator, pairs) =>
  Object.entries(pairs)
    .map((pair) => pair.join('='))
    .join(separator);

export const DATABASES = [
  token(
    'PostgreSQL URL',
    'DATABASE_URL POSTGRES_DSN',
    loginUrl('<postgres|postgresql>', '{host}:5432/orders'),
    loginUrl('postgresql', '{host}/orders?sslmode=require', '{user}', '{alnum:7}%40{alnum:7}'),
    `postgresql://{host}/orders?${keyValues('&', { user: '{user}', password: '{password}' })}`,
  ),
  token(
    'MongoDB URL',
    'MONGODB_URI MONGO_URL',
    loginUrl('mongodb', '{host}:27017<|,{host}:27017>/orders'),
    loginUrl('mongodb+srv', 'cluster0.{az09:5}.mongodb.net/?retryWrites=true'),
  ),
  token('MySQL URL', 'DATABASE_URL MYSQL_URL', loginUrl('<mysql|mysqlx|jdbc:mysql>', '{host}:3306/orders')),
  token('Redis URL', 'REDIS_URL CELERY_BROKER_URL', loginUrl('<redis|rediss>', '{host}:6379/0', '<|default>')),
  token('AMQP URL', 'AMQP_URL BROKER_URL', loginUrl('<amqp|amqps>', '{host}/orders')),
  token(
    'JDBC URL',
    'SPRING_DATASOURCE_URL JDBC_URL',
    `jdbc:<postgresql|mysql>://{host}/orders?${keyValues('&', { user: '{user}', password: '{password}' })}`,
    `jdbc:sqlserver://{host}:1433;${keyValues(';', { databaseName: 'orders', user: '{user}', password: '{password}' })}`,
  ),
  token(
    'SQL Server connection string',
    'DB_CONNECTION_STRING DEFAULT_CONNECTION',
    keyValues(';', {
      Server: 'tcp:{host},1433',
      Database: 'orders',
      'User Id': '{user}',
      Password: '{password}',
      Encrypt: 'True',
    }),
    keyValues(';', { DRIVER: '{ODBC Driver 18 for SQL Server}', SERVER: '{host}', UID: '{user}', PWD: '{password}' }),
  ),
  token('Supabase personal token', 'SUPABASE_ACCESS_TOKEN', 'sbp_<|v0_>{hex:40}'),
  token('Supabase secret key', 'SUPABASE_SECRET_KEY', 'sb_secret_{url:31}'),
  token('Supabase service role key', 'SUPABASE_SERVICE_ROLE_KEY', (r) =>
    jwt(r, { iss: 'supabase', ref: r.fill('{az:20}'), role: 'service_role' }),
  ),
  token('Databricks token', 'DATABRICKS_TOKEN', 'dapi{hex:32}<|-2>'),
  token('PlanetScale password', 'DATABASE_PASSWORD', 'pscale_pw_{url:43}'),
  token('PlanetScale service token', 'PLANETSCALE_SERVICE_TOKEN', 'pscale_tkn_{url:43}'),
  token('PlanetScale OAuth token', 'PLANETSCALE_ACCESS_TOKEN', 'pscale_oauth_{url:32-64}'),
  token('Neon API key', 'NEON_API_KEY', 'napi_{alnum:64}'),
  named('Neon password', 'NEON_PASSWORD PGPASSWORD', 'npg_{alnum:12-16}'),
  token('Aiven password', 'DB_PASSWORD', 'AVNS_{url:15-19}'),
  token('MongoDB Atlas secret', 'MONGODB_ATLAS_CLIENT_SECRET', 'mdb_sa_sk_{url:40}'),
  token('CockroachDB key', 'COCKROACH_API_KEY', 'CCDB1_{alnum:22}_{alnum:40}'),
  named('ClickHouse secret', 'CLICKHOUSE_CLOUD_API_SECRET CLICKHOUSE_KEY_SECRET', '4b1d{alnum:38}'),
  token('DataStax Astra token', 'ASTRA_DB_APPLICATION_TOKEN', 'AstraCS:{letters:24}:{hex:64}'),
  token('Elastic Cloud key', 'EC_API_KEY', 'essu_{bytes:68}'),
  named('InfluxDB token', 'INFLUXDB_TOKEN INFLUX_TOKEN', (r) => `${base64url(r.bytes(64))}==`),
  named('Snowflake token', 'SNOWFLAKE_TOKEN SNOWFLAKE_PAT', '{url:100-500}'),
  token('Pinecone key', 'PINECONE_API_KEY', 'pcsk_{alnum:5-6}_{alnum:63}'),
  named('Algolia admin key', 'ALGOLIA_ADMIN_KEY ALGOLIA_ADMIN_API_KEY', '{hex:32}'),
  token('Airtable token', 'AIRTABLE_API_KEY', 'pat{alnum:14}.{hex:64}'),
  token('Tableau token', 'TABLEAU_TOKEN_VALUE', '{bytes:16}:{alnum:32}'),
];

export const OBSERVABILITY = [
  named('Datadog API key', 'DATADOG_API_KEY DD_API_KEY', '{hex:32}'),
  named('Datadog application key, older', 'DATADOG_APP_KEY DD_APP_KEY DD_APPLICATION_KEY', '{hex:40}'),
  token('Datadog application key', 'DD_APP_KEY', 'ddapp_{alnum:34}'),
  token('Sentry organisation token', 'SENTRY_AUTH_TOKEN', sentryOrganisation),
  token('Sentry user token', 'SENTRY_AUTH_TOKEN', 'sntryu_{hex:64}'),
  named('Sentry token, older', 'SENTRY_AUTH_TOKEN', '{hex:64}'),
  token('Grafana service account token', 'GRAFANA_TOKEN', grafanaServiceAccount),
  token(
    'Grafana Cloud token',
    'GRAFANA_CLOUD_TOKEN',
    (r) => `glc_${encodedJson(r, { o: '{number:6}', n: 'stack-{az:8}', k: '{alnum:24}', m: { r: 'us' } })}`,
  ),
  token('Grafana key, legacy', 'GRAFANA_API_KEY', (r) => encodedJson(r, { k: '{alnum:32}', n: '{az:4-12}', id: 1 })),
  token('New Relic user key', 'NEW_RELIC_API_KEY', 'NRAK-{AZ09:27}'),
  token('New Relic licence key', 'NEW_RELIC_LICENSE_KEY', '<{hex:32}|eu01xx{hex:26}>FFFFNRAL', '{hex:36}NRAL'),
  token('New Relic Insights key', 'NEW_RELIC_INSERT_KEY', '<NRII|NRIQ>-{url:<25|32>}'),
  token('Dynatrace token', 'DT_API_TOKEN', 'dt0<c01|s16>.{AZ09:24}.{AZ09:64}'),
  token('PostHog personal key', 'POSTHOG_PERSONAL_API_KEY', 'phx_{alnum:41-49}'),
  named('Honeycomb key', 'HONEYCOMB_API_KEY', '{hex:32}', '{alnum:22}'),
  named('PagerDuty key', 'PAGERDUTY_TOKEN PAGERDUTY_API_KEY', (r) => `u+${r.text(`${ALPHABETS.url}+`, 18)}`),
  named('Opsgenie key', 'OPSGENIE_API_KEY', '{uuid}'),
  named('Splunk token', 'SPLUNK_ACCESS_TOKEN', '{alnum:22}'),
  paired('Sumo Logic key', 'SUMOLOGIC_ACCESSKEY SUMO_ACCESS_KEY', { SUMO_ACCESS_ID: 'su{alnum:12}' }, '{alnum:64}'),
  token('Rootly key', 'ROOTLY_API_TOKEN', 'rootly_{hex:64}'),
  token('Segment token', 'SEGMENT_PUBLIC_API_TOKEN', 'sgp_{alnum:64}'),
  named('LaunchDarkly key', 'LAUNCHDARKLY_SDK_KEY LAUNCHDARKLY_ACCESS_TOKEN LD_SDK_KEY', '<api|sdk>-{uuid}'),
  token('WakaTime key', 'WAKATIME_API_KEY', 'waka_{uuid}'),
];
