export { accessSpoolCheck } from './access-log/doctor.ts';
export { accessLogFeature } from './access-log/feature.ts';
export { accessEventsOf } from './access-log/service.ts';
export { accessSpoolOf } from './access-log/spool.ts';
export { registryPolicyFeature } from './policy/feature.ts';
export { registryFeature } from './requests/feature.ts';
export { accessEvents } from './tables.ts';
