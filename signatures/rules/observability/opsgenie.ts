import { named, UUID } from '../builders.ts';

export default [named('opsgenie-api-key', 'Opsgenie API key', ['opsgenie', 'geniekey'], UUID, '{{uuid}}')];
