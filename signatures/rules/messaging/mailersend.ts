import { token } from '../builders.ts';

export default [token('mailersend-api-token', 'MailerSend API token', /mlsn\.[A-Za-z0-9]{30,100}/, 'mlsn.{{hex:64}}')];
