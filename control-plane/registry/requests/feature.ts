import { accessRecorder } from '../access-log/recorder.ts';
import type { Feature } from '../../platform/feature.ts';
import { applyPolicy } from '../policy/apply.ts';
import { mayMount } from '../policy/mounts.ts';
import { registryInterceptor } from './interceptor.ts';

export const registryFeature: Feature = {
  name: 'Registry',
  routes: [],
  interceptor: (services) =>
    registryInterceptor(
      services,
      accessRecorder(services).record,
      applyPolicy.bind(null, services),
      mayMount.bind(null, services),
    ),
};
