import type { Router } from 'express';
import type { Route } from './http/route.ts';
import type { ForgeEventListeners } from './intake/listeners.ts';
import type { Interceptor } from './listener/interceptor.ts';
import type { JobKind } from './jobs/kind.ts';
import type { MountCheck, RegistryGate } from './registry/gate.ts';
import type { RetentionRule } from './retention/rule.ts';
import type { Services } from './services.ts';

/** What a feature's folder adds to the control plane. */
export interface Feature {
  /** Its section in the OpenAPI document. */
  name: string;
  /** A sentence below that section's heading. */
  description?: string;
  routes: Route[];
  /** The kinds of queued job that each serving process works on. */
  jobs?: JobKind[];
  /** Its rows that the daily retention job deletes. */
  retention?: RetentionRule[];
  /** Pages and files that are no part of the API, mounted at the site root. Keep them under `/_app/`. */
  pages?(services: Services): Router;
  /** Observes, refuses or rewrites requests on their way to the forge. */
  interceptor?(services: Services, features: Feature[]): Interceptor;
  /** Decides on requests to organisations' registries. One feature at most has it. */
  registryGate?(services: Services): RegistryGate;
  /** Has its say before the forge links a blob from another image. */
  mayMount?(services: Services, ...asked: Parameters<MountCheck>): Promise<boolean>;
  /** What it does when the forge has sent an event, by the event's type. */
  onForgeEvent?: ForgeEventListeners;
  /** Work that runs in each serving process. Gives the function that ends it, if it goes on. */
  start?(services: Services): Promise<(() => Promise<void>) | void>;
}
