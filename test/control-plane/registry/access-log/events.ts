import { eventOf } from '../../../../control-plane/registry/access-log/event.ts';
import { accessRecorder } from '../../../../control-plane/registry/access-log/recorder.ts';
import { ANONYMOUS } from '../../../../plugin/registry/actor.ts';
import { parseRegistryRequest } from '../../../../plugin/registry/grammar.ts';

/** How a request for `path`, below the organisation's registry, might have ended. */
export function outcomeOf(org, { path = 'generic/tool/1.0/tool.bin', method = 'GET', ...rest }) {
  const asked = parseRegistryRequest(method, {
    segments: ['api', 'packages', org.slug, ...path.split('/')],
    query: '',
  });
  const usual = { actor: ANONYMOUS, clientAddress: '192.0.2.1', userAgent: 'test', status: 200, bytes: 1 };
  return { asked, method, decision: 'allowed', reason: null, ...usual, ...rest };
}

export const rowOf = (org, fields) => eventOf(org.id, outcomeOf(org, fields));

/** Hands the recorder events as the interceptor does, without the time that real requests take. */
export function record(site, org, ...events) {
  for (const fields of events) {
    const outcome = outcomeOf(org, { occurredAt: site.clock.now(), ...fields });
    accessRecorder(site.services).record(org.id, Promise.resolve(outcome), () => true);
  }
}

export const numbered = (count, from = 0) => Array.from({ length: count }, (_, index) => ({ bytes: from + index }));
