import type { VNode } from 'preact';
import { api, type Query } from '../../api/client.ts';
import { type Row, usePaged } from '../../api/hooks.ts';
import type { PageProps } from '../../shell/page-entry.ts';
import {
  ActionButton,
  Badge,
  Empty,
  Field,
  Filters,
  FormButton,
  inWords,
  PagedTable,
  Time,
  useFilters,
} from '../../ui/index.ts';
import { Frame, pushPath } from './frame.tsx';

const LIST = 'GET /orgs/{slug}/push-protection/exception-requests';

export type ExceptionRequest = Row<typeof LIST, 'exception_requests'>;

const TONES = { pending: 'warning', approved: 'success', denied: 'danger' } as const;

export function RequestStatus({ request: { status } }: { request: ExceptionRequest }): VNode {
  return <Badge tone={TONES[status]}>{inWords(status)}</Badge>;
}

export function Decision({ slug, id }: { slug: string; id: number }): VNode {
  const params = { slug, id };
  return (
    <>
      <ActionButton
        primary
        label="Approve"
        done="Approved. The same push now goes through."
        action={() => api('POST /orgs/{slug}/push-protection/exception-requests/{id}/approve', { params, body: {} })}
      />
      <FormButton
        danger
        label="Deny"
        title="Deny this request?"
        done="Denied the request."
        onSubmit={(values) =>
          api('POST /orgs/{slug}/push-protection/exception-requests/{id}/deny', {
            params,
            body: { comment: values.optional('comment') },
          })
        }
      >
        <Field name="comment" label="Comment for the developer" type="textarea" hint="Optional." />
      </FormButton>
    </>
  );
}

export function ExceptionRequests({ slug }: PageProps): VNode {
  const query = useFilters<Query<typeof LIST>>('status');
  return (
    <Frame slug={slug}>
      <Filters>
        <Field
          name="status"
          label="Status"
          value={query.status}
          options={{ '': 'All', pending: 'Pending', approved: 'Approved', denied: 'Denied' }}
        />
      </Filters>
      <PagedTable
        label="Exception requests"
        list={usePaged(LIST, 'exception_requests', { params: { slug }, query })}
        empty={
          <Empty title={`No ${query.status ?? 'exception'} requests`}>
            A developer asks for one by following the link in a rejection.
          </Empty>
        }
        columns={{
          Push: ({ push_id, repo }) => <a href={pushPath(push_id)}>{repo}</a>,
          'Asked by': ({ requested_by }) => requested_by,
          When: ({ created_at }) => <Time at={created_at} />,
          Reason: ({ reason }) => reason,
          Status: (request) => <RequestStatus request={request} />,
          Actions: ({ id, status }) => status === 'pending' && <Decision slug={slug} id={id} />,
        }}
      />
    </Frame>
  );
}
