import type { VNode } from 'preact';
import type { Answer } from '../api/client.ts';
import { useApi } from '../api/hooks.ts';
import type { PageProps } from '../shell/page-entry.ts';
import { navigate, orgPath, useAddress } from '../shell/router.ts';
import { Alert, Chart, inWords, Loaded, Page, Section, Stat, type Tone } from '../ui/index.ts';

type Figures = Answer<'GET /orgs/{slug}/overview'>;

const PERIODS = [7, 30, 90];
const DEFAULT_DAYS = 30;
const VERDICTS = ['reachable', 'unknown', 'unreachable'] as const;

export function Overview({ slug }: PageProps): VNode {
  const asked = Number(useAddress().searchParams.get('days'));
  const days = PERIODS.includes(asked) ? asked : DEFAULT_DAYS;
  const period = (
    <select aria-label="Period" value={days} onChange={(event) => navigate(`?days=${event.currentTarget.value}`)}>
      {PERIODS.map((length) => (
        <option value={length}>Last {length} days</option>
      ))}
    </select>
  );
  return (
    <Page title="Overview" actions={period}>
      <Loaded from={useApi('GET /orgs/{slug}/overview', { params: { slug }, query: { days } })}>
        {(figures) => <Panels slug={slug} figures={figures} />}
      </Loaded>
    </Page>
  );
}

function Panels({ slug, figures }: { slug: string; figures: Figures }): VNode {
  const pending = figures.pending_exception_requests;
  return (
    <>
      {pending > 0 && (
        <Alert tone="warning">
          {pending === 1 ? 'A blocked push is' : `${pending} blocked pushes are`} waiting for an owner.{' '}
          <a href={orgPath(slug, '/push-protection/requests?status=pending')}>Review the requests</a>
        </Alert>
      )}
      <div class="grid">
        <Series
          title="Blocked pushes"
          days={figures.blocked_pushes}
          tone="info"
          link="Events"
          href={orgPath(slug, '/push-protection?type=rejected')}
        />
        <Section
          title="Open findings"
          actions={<a href={orgPath(slug, '/findings')}>Findings</a>}
          intro="In dependencies and images, by whether your code reaches them. Unknown does not mean safe."
        >
          <div class="stats">
            {VERDICTS.map((verdict) => (
              <Stat label={inWords(verdict)} value={figures.open_findings[verdict]} />
            ))}
          </div>
        </Section>
        <Series
          title="Registry requests"
          days={figures.registry_requests}
          tone="info"
          link="Access log"
          href={orgPath(slug, '/access-log')}
        />
        <Series
          title="Failed deliveries"
          days={figures.failed_deliveries}
          tone="danger"
          link="Webhooks"
          href={orgPath(slug, '/webhooks')}
        />
      </div>
    </>
  );
}

function Series(props: {
  title: string;
  days: Figures['blocked_pushes'];
  tone: Tone;
  link: string;
  href: string;
}): VNode {
  const dayName = new Intl.DateTimeFormat(undefined, { day: 'numeric', month: 'short', timeZone: 'UTC' });
  const points = props.days.map(({ date, count }) => ({ label: dayName.format(new Date(date)), value: count }));
  const total = points.reduce((sum, { value }) => sum + value, 0);
  return (
    <Section title={props.title} actions={<a href={props.href}>{props.link}</a>}>
      <p class="total">
        <strong>{total.toLocaleString()}</strong> in {points.length} days
      </p>
      <Chart label={props.title} points={points} tone={props.tone} />
    </Section>
  );
}
