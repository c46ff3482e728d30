import type { VNode } from 'preact';
import type { Query } from '../api/client.ts';
import { usePaged } from '../api/hooks.ts';
import type { PageProps } from '../shell/page-entry.ts';
import { DetailsButton, Facts, Field, Filters, inWords, Page, PagedTable, Time, useFilters } from '../ui/index.ts';
import { anyOf, Note, NothingListed, PeriodFields, sizeOf, Status, withUtcPeriod } from './common.tsx';

const LIST = 'GET /orgs/{slug}/access-log';

export function AccessLog({ slug }: PageProps): VNode {
  const filters = useFilters<Query<typeof LIST>>(
    'since',
    'until',
    'origin',
    'action',
    'decision',
    'type',
    'name',
    'version',
    'actor',
    'ip',
  );
  return (
    <Page
      title="Access log"
      intro="Every request to this organisation's registry. The page's address keeps the filters, so you can share it."
    >
      <Filters>
        <Field name="name" label="Package" value={filters.name} />
        <Field name="version" label="Version" value={filters.version} />
        <Field name="type" label="Type" placeholder="npm" value={filters.type} />
        <Field name="actor" label="User" value={filters.actor} />
        <Field name="ip" label="IP address" value={filters.ip} />
        <Field
          name="action"
          label="Action"
          options={anyOf('download', 'metadata', 'upload', 'delete', 'other')}
          value={filters.action}
        />
        <Field
          name="decision"
          label="Decision"
          options={anyOf('allowed', 'blocked', 'would_block', 'pending_refused')}
          value={filters.decision}
        />
        <Field name="origin" label="Origin" options={anyOf('registry', 'proxy')} value={filters.origin} />
        <PeriodFields {...filters} />
      </Filters>
      <PagedTable
        label="Requests"
        list={usePaged(LIST, 'events', { params: { slug }, query: withUtcPeriod(filters) })}
        empty={
          <NothingListed title="No requests yet">
            Publish or install a package of this organisation, and it appears here.
          </NothingListed>
        }
        columns={{
          Time: ({ occurred_at }) => <Time at={occurred_at} />,
          Package: ({ package: { name, version, type } }) => (
            <>
              <strong>{name}</strong> {version}
              <Note>{type}</Note>
            </>
          ),
          Action: ({ action, http }) => (
            <>
              {inWords(action)}
              <Note>
                {http.method} {http.status}
              </Note>
            </>
          ),
          By: ({ actor, client_ip }) => (
            <>
              {actor.login ?? inWords(actor.type)}
              <Note>{client_ip}</Note>
            </>
          ),
          Decision: ({ decision, decision_reason }) => (
            <>
              <Status is={decision} />
              <Note>{decision_reason}</Note>
            </>
          ),
          Actions: (event) => (
            <DetailsButton label="Details" title="Request">
              <Facts
                of={{
                  'Time (UTC)': event.occurred_at,
                  File: event.package.file || null,
                  Digest: event.package.digest,
                  Size: event.http.bytes === null ? null : sizeOf(event.http.bytes),
                  Client: event.user_agent || null,
                  Origin: event.origin,
                  Surface: event.surface,
                }}
              />
            </DetailsButton>
          ),
        }}
      />
    </Page>
  );
}
