import { token } from '../builders.ts';

export default [token('mailchimp-api-key', 'Mailchimp API key', /[0-9a-f]{32}-us\d{1,2}/, '{{hex:32}}-us14')];
