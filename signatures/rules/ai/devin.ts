import { token } from '../builders.ts';

export default [token('devin-service-token', 'Devin service user token', /cog_[a-z2-7]{52}/, 'cog_{{lowerbase32:52}}')];
