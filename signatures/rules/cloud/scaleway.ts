import { named, UUID } from '../builders.ts';

export default [named('scaleway-secret-key', 'Scaleway secret key', ['scaleway', 'scw_'], UUID, '{{uuid}}')];
