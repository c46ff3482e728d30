import { distinctToken } from '../builders.ts';

export default [
  distinctToken('rubygems-api-key', 'RubyGems API key', /rubygems_[0-9a-f]{48,128}/, 'rubygems_{{hex:48}}'),
];
