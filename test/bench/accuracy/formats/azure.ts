import { crc32 } from 'node:zlib';
import { base32, base64, concat, inBase, littleEndian, marvin32 } from '../encodings.ts';
import { ALPHABETS } from '../random.ts';
import { named, token } from './format.ts';

/** Draws again until the checksum happens to be spelled in letters and digits. */
const alphanumeric = (form) => (r) => {
  for (;;) {
    const key = form(r);
    if (!/[+/]/.test(key)) return key;
  }
};

/** A key of `size` bytes whose base64 shows `marker` at `offset`, and whose last four bytes are a checksum. */
const marked =
  (size, offset, marker, ...seeds) =>
  (r) => {
    const body = Buffer.from(r.fill(`{b64:${offset}}${marker}{b64:8}`), 'base64').subarray(0, size - 4);
    return base64(concat(body, marvin32(body, r.pick(seeds))));
  };

const serviceKey = (mark, spell) =>
  alphanumeric((r) => {
    const body = r.fill(`{alnum:52}JQQJ99${r.pick('ABC')}${r.pick('ABCDEFGHIJKL')}{alnum:16}${mark}`);
    return body + spell(marvin32(Buffer.from(body, 'base64'), 'Default0'));
  });

const shortBase64 = (check) => base64(check).slice(0, 4);
const shortBase62 = (check) => inBase(ALPHABETS.alnum, check.readUInt32BE(), 4).slice(0, 4);

function olderDevOpsToken(r) {
  const places = [22, 8, 7, 2];
  const bytes = r.bytes(32);
  const check = littleEndian(crc32(bytes.filter((_, at) => !places.includes(at))) ^ 0xe0b9692d);
  for (const [index, at] of places.entries()) bytes[at] = check[index];
  return base32(bytes).toLowerCase();
}

const entraSecret = (marker, length) => (r) =>
  r.text(`${ALPHABETS.url}.~`, 3) + marker + r.text(`${ALPHABETS.url}.~`, length - 6);

const sharedAccessUrl = (r) =>
  r.fill('https://{az:10}.blob.core.windows.net/backups?sv=2022-11-02&ss=b&srt=sco&sp=rwdl') +
  `&se=2085-01-01T00%3A00%3A00Z&spr=https&sig=${encodeURIComponent(r.fill('{bytes:32}'))}`;

const BUS_SEEDS = ['Send0000', 'Listen00', 'Manage00'];
const functionsKey = marked(40, 44, 'AzFu', 'Functi00', 'Master00', 'System00');

export const AZURE = [
  token('Azure storage key', 'AZURE_STORAGE_KEY STORAGE_ACCOUNT_KEY', marked(64, 76, '+ASt', 'Default0')),
  named(
    'Azure storage key, older',
    'AZURE_STORAGE_KEY AZURE_STORAGE_ACCOUNT_KEY',
    '{bytes:64}',
    'DefaultEndpointsProtocol=https;AccountName={az:10};AccountKey={bytes:64};EndpointSuffix=core.windows.net',
  ),
  token(
    'Azure Entra client secret',
    'AZURE_CLIENT_SECRET ARM_CLIENT_SECRET',
    entraSecret('8Q~', 40),
    entraSecret('7Q~', 37),
  ),
  token(
    'Azure service key',
    'AZURE_OPENAI_API_KEY SPEECH_KEY',
    ...[shortBase64, shortBase62, base64].map((spell) => serviceKey('ACOG', spell)),
  ),
  token('Azure shared access signature', 'AZURE_SAS_URL BACKUP_URL', sharedAccessUrl),
  token('Azure DevOps token', 'AZURE_DEVOPS_EXT_PAT ADO_PAT', serviceKey('AZDO', shortBase62)),
  named('Azure DevOps token, older', 'AZURE_DEVOPS_EXT_PAT AZURE_DEVOPS_TOKEN', olderDevOpsToken),
  token('Azure Container Registry password', 'ACR_PASSWORD REGISTRY_PASSWORD', marked(39, 42, '+ACR', 'ACRDflt0')),
  token(
    'Azure Cosmos DB key',
    'COSMOS_KEY COSMOS_DB_CONNECTION',
    marked(64, 76, 'ACDb', 'MastRW00', 'MastRO00'),
    'AccountEndpoint=https://{az:10}.documents.azure.com:443/;AccountKey={bytes:64};',
  ),
  token(
    'Azure Service Bus key',
    'SERVICE_BUS_KEY EVENT_HUB_CONNECTION',
    marked(32, 33, '+ASb', ...BUS_SEEDS),
    marked(32, 33, '+AEh', ...BUS_SEEDS),
    'Endpoint=sb://{az:10}.servicebus.windows.net/;SharedAccessKeyName=send;SharedAccessKey={bytes:32}',
  ),
  token('Azure Redis key', 'REDIS_ACCESS_KEY', marked(32, 33, 'AzCa', 'Access00')),
  token('Azure Functions key', 'AZURE_FUNCTION_KEY', (r) => functionsKey(r).replaceAll('+', '-').replaceAll('/', '_')),
  token('Azure AI Search key', 'AZURE_SEARCH_KEY', alphanumeric(marked(39, 42, 'AzSe', 'PAdmin00', 'Query000'))),
  token('Azure IoT key', 'IOTHUB_DEVICE_KEY', marked(32, 33, 'AIoT', 'IoTHub00', 'Device00', 'DpsKey00')),
  token('Azure Batch key', 'BATCH_ACCOUNT_KEY', marked(64, 76, '+ABa', 'AbAcct00')),
  // The checksum seeds of these two are not public.
  token('Azure API Management key', 'APIM_KEY', marked(64, 76, 'APIM', 'Unknown0')),
  token('Azure Event Grid key', 'EVENT_GRID_KEY', marked(32, 33, 'AZEG', 'Unknown0')),
  token(
    'Azure App Configuration string',
    'APP_CONFIG_CONNECTION_STRING',
    ...[(r) => r.fill('{bytes:32}'), serviceKey('AZAC', shortBase62)].map(
      (key) => (r) => r.fill('Endpoint=https://{az:10}.azconfig.io;Id={alnum:4};Secret=') + key(r),
    ),
  ),
];
