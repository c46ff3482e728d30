import type { VNode } from 'preact';
import { useApi } from '../../api/hooks.ts';
import { Field } from '../../ui/index.ts';

export function PartnerFilter({ value }: { value?: number }): VNode {
  const partners = useApi('GET /operator/partners', { query: { limit: 500 } }).data?.partners ?? [];
  const options = { '': 'Any', ...Object.fromEntries(partners.map(({ id, name }) => [id, name])) };
  return <Field name="partner_id" label="Partner" options={options} value={value ?? ''} />;
}
