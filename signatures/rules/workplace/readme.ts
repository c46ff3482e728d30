import { token } from '../builders.ts';

export default [token('readme-api-key', 'ReadMe API key', /rdme_[a-z0-9]{70}/, 'rdme_{{loweralnum:70}}')];
