import { sequence, token, UUID } from '../builders.ts';

export default [
  token(
    'launchdarkly-key',
    'LaunchDarkly API token or server SDK key',
    sequence('(?:api-|sdk-)', UUID),
    ['LAUNCHDARKLY_TOKEN=api-{{uuid}}', 'LD_SDK_KEY=sdk-{{uuid}}'],
    { near: /darkly|\bld|sdk.?key|token|api.?key/i, ignores: ['LAUNCHDARKLY_MOBILE=mob-{{uuid}}'] },
  ),
];
