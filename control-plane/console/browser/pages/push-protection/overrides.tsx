import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { api, type Body } from '../../api/client.ts';
import { useApi, usePaged } from '../../api/hooks.ts';
import type { PageProps } from '../../shell/page-entry.ts';
import {
  Badge,
  Empty,
  Field,
  Form,
  FormButton,
  Loaded,
  PagedTable,
  Section,
  Time,
  type Values,
} from '../../ui/index.ts';
import { Frame } from './frame.tsx';

const KINDS = { match: 'One value', path: 'A path', rule: 'A rule' };

const SUBJECTS = {
  match: { name: 'fingerprint', label: 'Fingerprint', hint: 'From the rejection. Never paste the value itself.' },
  path: {
    name: 'path_pattern',
    label: 'Path pattern',
    hint: "A glob from the repository's root, such as test/fixtures/**",
  },
  rule: {
    name: 'rule_id',
    label: 'Rule id',
    hint: 'From the rejection. Nothing that this rule finds will block a push.',
  },
};

type Kind = keyof typeof KINDS;

function overrideFrom(values: Values): Body<'POST /orgs/{slug}/push-protection/overrides'> {
  const common = {
    reason: values.text('reason'),
    repo: values.optional('repo'),
    expires_at: values.time('expires_at'),
  };
  const kind = values.text<Kind>('kind');
  if (kind === 'path') return { kind, path_pattern: values.text('path_pattern'), ...common };
  if (kind === 'rule') return { kind, rule_id: values.text('rule_id'), ...common };
  return { kind, fingerprint: values.text('fingerprint'), ...common };
}

function OverrideFields(): VNode {
  const [kind, setKind] = useState<Kind>('match');
  return (
    <>
      <Field name="kind" label="Let through" options={KINDS} onChange={(chosen) => setKind(chosen as Kind)} />
      <Field key={kind} {...SUBJECTS[kind]} required />
      <Field name="repo" label="Repository" hint="Leave it empty for all of the organisation's." />
      <Field name="reason" label="Why it is safe" required hint="Kept in the audit log." />
      <Field name="expires_at" label="Expires" type="date" hint="Leave it empty for 90 days." />
    </>
  );
}

export function Overrides({ slug }: PageProps): VNode {
  const params = { slug };
  const newButton = (
    <FormButton
      primary
      label="New override"
      submit="Create override"
      done="The override holds from the next push on."
      onSubmit={(values) => api('POST /orgs/{slug}/push-protection/overrides', { params, body: overrideFrom(values) })}
    >
      <OverrideFields />
    </FormButton>
  );
  return (
    <Frame slug={slug} actions={newButton}>
      <PagedTable
        label="Overrides"
        list={usePaged('GET /orgs/{slug}/push-protection/overrides', 'overrides', { params })}
        empty={
          <Empty title="No overrides">
            Choose “New override” to let one value, a path or a rule through for a time.
          </Empty>
        }
        columns={{
          'Lets through': ({ kind, fingerprint, path_pattern, rule_id }) => (
            <>
              {KINDS[kind]}
              <p class="muted">
                <code>{fingerprint ?? path_pattern ?? rule_id}</code>
              </p>
            </>
          ),
          Repository: ({ repo }) => repo ?? <span class="muted">All</span>,
          Reason: ({ reason }) => reason,
          'Created by': ({ created_by }) => created_by,
          Expires: ({ expired, expires_at }) =>
            expired ? <Badge tone="warning">Expired</Badge> : <Time at={expires_at} dateOnly />,
          Actions: ({ id }) => (
            <FormButton
              danger
              label="Delete"
              title="Delete this override?"
              done="Deleted the override."
              onSubmit={() => api('DELETE /orgs/{slug}/push-protection/overrides/{id}', { params: { slug, id } })}
            >
              <p>What it lets through is blocked again from the next push on.</p>
            </FormButton>
          ),
        }}
      />
    </Frame>
  );
}

const MODES = { block: 'Reject the push', allow: 'Accept the push, with a warning and an audit event' };

export function FailureMode({ slug }: PageProps): VNode {
  const params = { slug };
  const save = (values: Values) =>
    api('PUT /orgs/{slug}/push-protection/failure-mode', { params, body: { mode: values.text('mode') } });
  return (
    <Frame slug={slug}>
      <Section
        title="When a scan fails"
        intro="A scan can fail or run out of time. If it has found a credential by then, the push is always rejected."
      >
        <Loaded from={useApi('GET /orgs/{slug}/push-protection/failure-mode', { params })}>
          {({ mode, is_default }) => (
            <Form submit="Save" done="Saved the failure mode." onSubmit={save}>
              <Field
                name="mode"
                label="Failure mode"
                options={MODES}
                value={mode}
                hint={is_default && "No owner has chosen yet, so this is the operator's setting."}
              />
            </Form>
          )}
        </Loaded>
      </Section>
    </Frame>
  );
}
