import type { Feature } from '../feature.ts';
import { registryInterceptor } from './interceptor.ts';

export const registryFeature: Feature = {
  name: 'Registry',
  routes: [],
  interceptor(services, features) {
    const gate = features.find((feature) => feature.registryGate)?.registryGate?.(services);
    return registryInterceptor(services, () => {}, gate);
  },
};
