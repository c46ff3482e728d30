import { token } from '../builders.ts';

export default [token('upcloud-api-token', 'UpCloud API token', /ucat_[A-Za-z0-9]{24,32}/, 'ucat_{{alnum:26}}')];
