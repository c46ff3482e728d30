import type { VNode } from 'preact';
import { type Answer, api } from '../../api/client.ts';
import { useApi, usePolling } from '../../api/hooks.ts';
import type { PageProps } from '../../shell/page-entry.ts';
import { useSession } from '../../shell/session.ts';
import { Alert, Badge, Empty, Facts, Field, Form, Loaded, Page, Section, Table, Time } from '../../ui/index.ts';
import { placeOf } from './frame.tsx';
import { Decision, type ExceptionRequest, RequestStatus } from './requests.tsx';

type Push = Answer<'GET /pushes/{push_id}'>;

const POLL_MS = 5000;

export function BlockedPush({ id }: PageProps): VNode {
  const push = useApi('GET /pushes/{push_id}', { params: { push_id: id } });
  const isMissing = push.error?.status === 404;
  usePolling(push, isMissing || push.data?.exception_request?.status === 'pending', POLL_MS);
  if (isMissing) {
    return (
      <Page title="Rejected push">
        <Empty title="This push is not here">
          A new one takes a few seconds to arrive, and this page keeps looking. Only the account that pushed and the
          owners can see it.
        </Empty>
      </Page>
    );
  }
  return (
    <Page title="Rejected push" intro={push.data && <Origin push={push.data} />}>
      <Loaded from={push}>
        {(data) => (
          <>
            {data.exception_request && <Request push={data} request={data.exception_request} />}
            <Findings push={data} />
            {data.exception_request?.status !== 'approved' && !data.can_decide && <Remedy push={data} />}
            {!data.exception_request && <AskForException push={data} />}
          </>
        )}
      </Loaded>
    </Page>
  );
}

function Origin({ push: { pusher, repository, refs, occurred_at } }: { push: Push }): VNode {
  const names = refs.slice(0, 3).map((ref) => ref.replace(/^refs\/(heads|tags)\//, ''));
  return (
    <>
      {pusher.login ?? 'Someone'} pushed <code>{names.join(', ')}</code>
      {refs.length > names.length && ` and ${refs.length - names.length} more`} to{' '}
      <strong>
        {repository.owner}/{repository.name}
      </strong>
      {repository.wiki && "'s wiki"} on <Time at={occurred_at} />. Nothing from this push was stored.
    </>
  );
}

function Findings({ push: { findings, total } }: { push: Push }): VNode {
  return (
    <>
      <Table
        label="What was found"
        rows={findings}
        columns={{
          Found: ({ rule_name, action }) => (
            <>
              <strong>{rule_name}</strong> {action === 'warn' && <Badge tone="warning">Warning only</Badge>}
            </>
          ),
          Where: (finding) => <code>{placeOf(finding)}</code>,
          Commit: ({ commit }) => commit && <code title={commit}>{commit.slice(0, 12)}</code>,
          Fingerprint: ({ fingerprint }) => fingerprint && <code>{fingerprint}</code>,
        }}
      />
      {total > findings.length && (
        <p class="muted">
          These are the first {findings.length} of {total}.
        </p>
      )}
    </>
  );
}

function Remedy({ push: { findings } }: { push: Push }): VNode {
  const isInRef = ({ holder, commit }: Push['findings'][number]): boolean =>
    holder.startsWith('tag') || holder === 'ref name' || !commit;
  const commits = new Set(findings.filter((finding) => !isInRef(finding)).map(({ commit }) => commit!.slice(0, 12)));
  const [oldest] = commits.size === 1 ? commits : ['OLDEST_COMMIT'];
  return (
    <Section title="If it is a real credential, remove it">
      <ol class="steps">
        {commits.size > 0 && (
          <li>
            <p>
              Change the commit named above. A new commit that deletes the value is not enough, since a push sends them
              all.
            </p>
            <p>If it is your latest commit, take the value out and run:</p>
            <pre>git commit --amend --all --allow-empty</pre>
            <p>Otherwise start a rebase, mark the commit “edit”, take the value out and continue:</p>
            <pre>{`git rebase -i ${oldest}~\ngit commit --amend --all --allow-empty && git rebase --continue`}</pre>
            <p class="muted">
              Add <code>--rebase-merges</code> if the branch has merges. For a repository's first commit, use{' '}
              <code>git rebase -i --root</code>.
            </p>
          </li>
        )}
        {findings.some(isInRef) && <li>Delete the tag or branch, and make it again without the value.</li>}
        <li>Push again.</li>
        <li>If the value has been anywhere else, revoke it with its provider.</li>
      </ol>
    </Section>
  );
}

function AskForException({ push: { push_id, can_request, cannot_request_reason } }: { push: Push }): VNode {
  const reach = useSession().sends_mail
    ? 'Every owner gets this by mail.'
    : "This site sends no mail, so give an owner this page's address.";
  return (
    <Section title="If it is not a secret, ask for an exception">
      {can_request ? (
        <Form
          submit="Ask the owners"
          onSubmit={(values) =>
            api('POST /pushes/{push_id}/exception-requests', {
              params: { push_id },
              body: { reason: values.text('reason') },
            })
          }
        >
          <Field
            name="reason"
            label="Why is it safe to push?"
            type="textarea"
            required
            hint={`${reach} Do not paste the value.`}
          />
        </Form>
      ) : (
        <p>{cannot_request_reason}</p>
      )}
    </Section>
  );
}

function Request({ push, request }: { push: Push; request: ExceptionRequest }): VNode {
  return (
    <Section
      title="Request for an exception"
      actions={push.can_decide && <Decision slug={push.org!} id={request.id} />}
    >
      <Outcome request={request} canDecide={push.can_decide} />
      <Facts
        of={{
          Status: <RequestStatus request={request} />,
          'Asked by': (
            <>
              {request.requested_by}, <Time at={request.created_at} />
            </>
          ),
          Reason: request.reason,
          'Decided by': request.decided_by && (
            <>
              {request.decided_by}, <Time at={request.decided_at} />
            </>
          ),
          Comment: request.comment,
        }}
      />
    </Section>
  );
}

function Outcome({
  request: { status, expires_at },
  canDecide,
}: {
  request: ExceptionRequest;
  canDecide: boolean;
}): VNode {
  if (status === 'denied')
    return <Alert tone="warning">An owner denied it. Remove the value as described below.</Alert>;
  if (status === 'pending') {
    return (
      <Alert>
        {canDecide
          ? 'Approving lets exactly the values below into this repository, for a limited time.'
          : 'Waiting for an owner. Their answer will show here.'}
      </Alert>
    );
  }
  if (expires_at && new Date(expires_at) < new Date()) {
    return <Alert tone="warning">The exception has expired. Push again to get a new link and ask anew.</Alert>;
  }
  return (
    <Alert tone="success">
      Run the same push again. It goes through until <Time at={expires_at} />.
    </Alert>
  );
}
