import { accessRecorder } from '../access-log/recorder.ts';
import type { Feature } from '../feature.ts';
import { registryInterceptor } from './interceptor.ts';

export const registryFeature: Feature = {
  name: 'Registry',
  routes: [],
  interceptor(services, features) {
    const [gate] = features.flatMap((feature) => feature.registryGate?.(services) ?? []);
    const [mayMount] = features.flatMap((feature) => feature.mayMount?.bind(feature, services) ?? []);
    return registryInterceptor(services, accessRecorder(services).record, gate, mayMount);
  },
};
