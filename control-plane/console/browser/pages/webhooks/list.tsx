import type { VNode } from 'preact';
import { api } from '../../api/client.ts';
import { useApi, usePaged } from '../../api/hooks.ts';
import type { PageProps } from '../../shell/page-entry.ts';
import { orgPath } from '../../shell/router.ts';
import { Badge, Checkbox, Empty, Form, FormButton, Loaded, Page, PagedTable, Section } from '../../ui/index.ts';
import { countOf, Status } from '../common.tsx';
import { warningsOf, WebhookFields, webhookOf } from './fields.tsx';

export function Webhooks({ slug }: PageProps): VNode {
  const params = { slug };
  const newButton = (
    <FormButton
      primary
      label="New webhook"
      submit="Create webhook"
      onSubmit={async (values) =>
        warningsOf(
          await api('POST /orgs/{slug}/webhooks', {
            params,
            body: { ...webhookOf(values), repo: values.optional('repo') },
          }),
        )
      }
    >
      <WebhookFields />
    </FormButton>
  );
  return (
    <Page title="Webhooks" intro="The forge's events, signed, and retried for a day." actions={newButton}>
      <PagedTable
        label="Webhooks"
        list={usePaged('GET /orgs/{slug}/webhooks', 'webhooks', { params })}
        empty={<Empty title="No webhooks yet">Choose “New webhook” to send events to a service of yours.</Empty>}
        columns={{
          Address: ({ id, url }) => <a href={orgPath(slug, `/webhooks/${id}`)}>{url}</a>,
          Repository: ({ repo, repo_id }) => repo ?? (repo_id ? 'One that has left' : 'All'),
          Events: ({ events }) => events.map((event) => <Badge>{event === '*' ? 'Everything' : event}</Badge>),
          Status: ({ active, has_secret }) => (
            <>
              <Status is={active ? 'active' : 'paused'} />
              {!has_secret && <Badge tone="warning">Unsigned</Badge>}
            </>
          ),
        }}
      />
      <Section title="Policy">
        <Loaded from={useApi('GET /orgs/{slug}/webhook-policy', { params })}>
          {({ require_secret, webhooks_without_secret: unsigned }) => (
            <Form
              quiet
              submit="Save"
              done="Saved."
              onSubmit={(values) =>
                api('PUT /orgs/{slug}/webhook-policy', {
                  params,
                  body: { require_secret: values.checked('require_secret') },
                })
              }
            >
              <Checkbox
                name="require_secret"
                label="Require a secret"
                checked={require_secret}
                hint={unsigned ? `${countOf(unsigned, 'webhook')} without one will go on being delivered.` : undefined}
              />
            </Form>
          )}
        </Loaded>
      </Section>
    </Page>
  );
}
