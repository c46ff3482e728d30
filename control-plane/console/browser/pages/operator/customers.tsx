import type { VNode } from 'preact';
import { api, type Query } from '../../api/client.ts';
import { usePaged } from '../../api/hooks.ts';
import {
  Badge,
  DetailsButton,
  Facts,
  Field,
  Filters,
  FormButton,
  inWords,
  Page,
  PagedTable,
  useFilters,
} from '../../ui/index.ts';
import { Note, NothingListed, Status } from '../common.tsx';
import { DocumentFields, documentOf } from './invoices.tsx';
import { PartnerFilter } from './partner-filter.tsx';
import { PartnerLink } from './partners.tsx';

const LINKS = { invitation: 'The invitation', billing: 'The billing link' };

export function OperatorCustomers(): VNode {
  const query = useFilters<Query<'GET /operator/customers'>>('partner_id');
  return (
    <Page title="Customers" intro="The organisations that partners have created.">
      <Filters>
        <PartnerFilter value={query.partner_id} />
      </Filters>
      <PagedTable
        label="Customers"
        list={usePaged('GET /operator/customers', 'customers', { query })}
        empty={
          <NothingListed title="No customers yet">
            A partner creates one from a deal that you have approved.
          </NothingListed>
        }
        columns={{
          Customer: ({ display_name, org_slug, active }) => (
            <>
              <strong>{display_name}</strong> {!active && <Badge>Deleted</Badge>}
              <Note>{org_slug}</Note>
            </>
          ),
          Partner: (customer) => <PartnerLink {...customer} />,
          Invitation: ({ invitation }) => <Status is={invitation} />,
          Billing: ({ billing }) => <Status is={billing.state} />,
          Actions: ({ tenant_id, display_name, admin_email, billing: { invoice_details: details } }) => (
            <>
              {details && (
                <DetailsButton label="Invoice details" title={display_name}>
                  <Facts
                    of={Object.fromEntries(Object.entries(details).map(([name, value]) => [inWords(name), value]))}
                  />
                </DetailsButton>
              )}
              <FormButton
                label="Record an invoice"
                title={`Record an invoice to ${display_name}`}
                submit="Record"
                done="Recorded the invoice."
                onSubmit={(values) => api('POST /operator/invoices', { body: { ...documentOf(values), tenant_id } })}
              >
                <DocumentFields />
              </FormButton>
              <FormButton
                label="Resend"
                title="Mail a new link"
                submit="Send"
                done="Mailed a new link."
                onSubmit={(values) =>
                  api('POST /operator/customers/{tenantId}/resend', {
                    params: { tenantId: tenant_id },
                    body: { link: values.text<keyof typeof LINKS>('link'), admin_email: values.text('admin_email') },
                  })
                }
              >
                <Field name="link" label="Link" options={LINKS} hint="The earlier one stops working." />
                <Field name="admin_email" label="Administrator's e-mail" type="email" required value={admin_email} />
              </FormButton>
            </>
          ),
        }}
      />
    </Page>
  );
}
