import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import { SEVERITIES, VERDICTS } from '../../../../code-security/findings/terms.ts';
import { api, type Query } from '../../api/client.ts';
import { usePaged } from '../../api/hooks.ts';
import { useIsOwner } from '../../shell/session.ts';
import {
  ActionButton,
  DetailsButton,
  Field,
  Filters,
  FormButton,
  Page,
  PagedTable,
  Tabs,
  useFilters,
} from '../../ui/index.ts';
import { anyOf, countOf, Note, NothingListed, Status } from '../common.tsx';
import { type Finding, FindingDetails, placeOf } from './details.tsx';
import { scannerLinks, type ScannerProps } from './scanners.ts';

const LIST = 'GET /orgs/{org}/code-security/{scanner}/findings';

function Dismiss(props: { label: string; count: number; dismiss: (reason: string) => Promise<unknown> }): VNode {
  const what = countOf(props.count, 'finding');
  return (
    <FormButton
      label={props.label}
      title={`Dismiss ${what}?`}
      submit="Dismiss"
      done={`Dismissed ${what}.`}
      disabled={!props.count}
      onSubmit={(values) => props.dismiss(values.text('reason'))}
    >
      <p>A dismissed finding stays so in later scans, and no longer fails a commit status. You can reopen it.</p>
      <Field name="reason" label="Reason" type="textarea" required />
    </FormButton>
  );
}

function Decision({ slug, scanner, finding: { id, state } }: ScannerProps & { finding: Finding }): VNode {
  const params = { org: slug, scanner, id };
  return state === 'open' ? (
    <Dismiss
      label="Dismiss"
      count={1}
      dismiss={(reason) =>
        api('POST /orgs/{org}/code-security/{scanner}/findings/{id}/dismiss', { params, body: { reason } })
      }
    />
  ) : (
    <ActionButton
      label="Reopen"
      done="Reopened."
      action={() => api('POST /orgs/{org}/code-security/{scanner}/findings/{id}/reopen', { params })}
    />
  );
}

export function Findings({ slug, scanner }: ScannerProps): VNode {
  const isOwner = useIsOwner(slug);
  const hasVerdicts = scanner === 'deps' || scanner === 'images';
  const filters = useFilters<Query<typeof LIST>>(
    'state',
    'severity',
    'reachability',
    'repo',
    'ref',
    'image',
    'tool',
    'package',
    'rule_id',
  );
  const list = usePaged(LIST, 'findings', { params: { org: slug, scanner }, query: { state: 'open', ...filters } });
  const [ticked, setTicked] = useState<number[]>([]);
  const open = (list.data ?? []).filter(({ state }) => state === 'open').map(({ id }) => id);
  // Only what is in view can be dismissed.
  const ids = open.filter((id) => ticked.includes(id));
  const bulk = isOwner && scanner !== 'licenses' && open.length > 0 && (
    <>
      <button type="button" onClick={() => setTicked(ids.length < open.length ? open : [])}>
        {ids.length < open.length ? 'Select all on this page' : 'Select none'}
      </button>
      <Dismiss
        label="Dismiss selected"
        count={ids.length}
        dismiss={async (reason) => {
          await api('POST /orgs/{org}/code-security/{scanner}/findings/bulk-dismiss', {
            params: { org: slug, scanner },
            body: { ids, reason },
          });
          setTicked([]);
        }}
      />
    </>
  );
  return (
    <Page
      title="Findings"
      intro={
        hasVerdicts ? 'What your code can reach comes first, then the most severe.' : 'The most severe come first.'
      }
      actions={bulk}
    >
      <Tabs links={scannerLinks(slug, '/findings')} />
      <Filters>
        <Field
          name="state"
          label="State"
          options={{ '': 'Open', dismissed: 'Dismissed' }}
          value={filters.state === 'dismissed' ? filters.state : ''}
        />
        <Field name="severity" label="Severity" options={anyOf(...SEVERITIES)} value={filters.severity} />
        {hasVerdicts && (
          <Field name="reachability" label="Verdict" options={anyOf(...VERDICTS)} value={filters.reachability} />
        )}
        {scanner === 'images' ? (
          <Field name="image" label="Image" value={filters.image} />
        ) : (
          <Field name="repo" label="Repository" value={filters.repo} />
        )}
        {scanner !== 'sast' && <Field name="package" label="Package" value={filters.package} />}
        <Field name="rule_id" label={hasVerdicts ? 'Advisory or CVE' : 'Rule'} value={filters.rule_id} />
      </Filters>
      <PagedTable
        label="Findings"
        list={list}
        empty={
          <NothingListed title="No open findings">
            They appear here when a scan reports them. Check under “Scanner settings” that this scanner is on.
          </NothingListed>
        }
        columns={{
          Finding: ({ id, title, rule_id }) => (
            <>
              {bulk ? (
                <label class="choice">
                  <input
                    type="checkbox"
                    checked={ids.includes(id)}
                    onChange={() => setTicked(ids.includes(id) ? ids.filter((other) => other !== id) : [...ids, id])}
                  />
                  <strong>{title}</strong>
                </label>
              ) : (
                <strong>{title}</strong>
              )}
              {rule_id !== title && <Note>{rule_id}</Note>}
            </>
          ),
          Severity: ({ severity }) => <Status is={severity} />,
          ...(hasVerdicts && {
            Verdict: ({ reachability }: Finding) => <Status is={reachability?.verdict ?? 'unknown'} />,
          }),
          ...(scanner !== 'sast' && {
            Package: (finding: Finding) => (
              <>
                {finding.package} {finding.version}
                <Note>{finding.fixed_version ? `Fixed in ${finding.fixed_version}` : finding.licence}</Note>
              </>
            ),
          }),
          Where: (finding) => (
            <>
              {finding.image ?? finding.repo} {finding.ref?.replace('refs/heads/', '· ')}
              <Note>{placeOf(finding)}</Note>
            </>
          ),
          Actions: (finding) => (
            <>
              <DetailsButton label="Details" title={finding.title}>
                <FindingDetails finding={finding} />
              </DetailsButton>
              {isOwner && <Decision slug={slug} scanner={scanner} finding={finding} />}
            </>
          ),
        }}
      />
    </Page>
  );
}
