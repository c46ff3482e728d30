import { token } from '../builders.ts';

export default [token('yandex-cloud-api-key', 'Yandex Cloud API key', /AQVN[\w-]{35,38}/, 'AQVN{{base64url:36}}')];
