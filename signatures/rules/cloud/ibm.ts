import { named } from '../builders.ts';

export default [named('ibm-cloud-api-key', 'IBM Cloud API key', ['ibm', 'watson'], /[\w-]{44}/, '{{base64url:44}}')];
