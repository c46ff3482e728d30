import type { VNode } from 'preact';
import { EVENT_TYPES } from '../../../../../plugin/events/types.ts';
import type { Answer } from '../../api/client.ts';
import { Alert, Checkbox, Choices, Field, type Values } from '../../ui/index.ts';
import { inWordsEach } from '../common.tsx';

type EventType = '*' | (typeof EVENT_TYPES)[number];

export function WebhookFields({ of }: { of?: Answer<'GET /orgs/{slug}/webhooks/{id}'> }): VNode {
  return (
    <>
      <Field name="url" label="Address" type="url" placeholder="https://" required value={of?.url} />
      <Field
        name="secret"
        label={of ? 'New secret' : 'Secret'}
        type="password"
        hint={
          of
            ? 'Leave it empty to change nothing.'
            : 'Signs each delivery. Use at least 32 random characters; it is never shown again.'
        }
      />
      {of?.has_secret && <Checkbox name="remove_secret" label="Remove the secret, and stop signing" />}
      {!of && <Field name="repo" label="Repository" placeholder="The whole organisation" />}
      <Choices
        name="events"
        label="Events"
        options={{ '*': 'Everything', ...inWordsEach(EVENT_TYPES) }}
        value={of?.events ?? ['push']}
      />
      <Checkbox name="active" label="Active" checked={of?.active ?? true} />
    </>
  );
}

export function webhookOf(values: Values): { url: string; secret?: string; events: EventType[]; active: boolean } {
  return {
    url: values.text('url'),
    secret: values.all('secret')[0] || (values.checked('remove_secret') ? '' : undefined),
    events: values.all<EventType>('events'),
    active: values.checked('active'),
  };
}

export function warningsOf({ warnings }: { warnings: string[] }): VNode | undefined {
  return warnings.length ? <Alert tone="warning">Saved. {warnings.join(' ')}</Alert> : undefined;
}
