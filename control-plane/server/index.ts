export { HEALTH_PATH } from './listener/plain-pages.ts';
export { openServices } from './open-services.ts';
export { replicasCheck } from './replicas/doctor.ts';
export { requireUsableAddresses } from './server.ts';
