import { named, UUID } from '../builders.ts';

export default [named('postmark-server-token', 'Postmark server token', ['postmark'], UUID, '{{uuid}}')];
