import type { Command } from 'commander';
import type { Verification } from '../../control-plane/tenancy/audit/schemas.ts';
import type { Services } from '../../control-plane/platform/services.ts';
import { defineCommand } from '../command.ts';
import { withServices } from '../services.ts';

export function register(program: Command): void {
  const audit = defineCommand(program, 'audit', 'check the audit log');
  defineCommand(audit, 'verify', 'verify the audit chains; exit 1 and name what failed if one was tampered with')
    .option('--org <slug>', "only this organisation's chain")
    .option('--json', 'print JSON')
    .action(({ org, json }: { org?: string; json?: boolean }, command: Command) =>
      withServices(
        command,
        async (services) => {
          const chains = await verify(services, org);
          const ok = chains.every((chain) => chain.ok);
          if (json) console.log(JSON.stringify({ ok, chains }));
          else console.log(chains.map(describeChain).join('\n') || `There is no audit chain in ${services.home}.`);
          if (!ok) process.exitCode = 1;
        },
        { isReadOnly: true },
      ),
    );
}

/** A slug is looked up in our own records, so this works with the forge down, and for all who ever had the name. */
async function verify(services: Services, slug?: string): Promise<Verification[]> {
  const { verifyAllChains, verifyChain } = await import('../../control-plane/tenancy/audit/verify.ts');
  if (slug === undefined) return (await verifyAllChains(services)).chains;
  const { orgs } = await import('../../control-plane/tenancy/tables.ts');
  const named = await services.db.of(orgs).findAll({ slug: slug.toLowerCase() });
  if (named.length === 0) throw new Error(`there is no organisation "${slug}"`);
  return Promise.all(named.map(({ id }) => verifyChain(services, id)));
}

export function describeChain({ ok, chain, org, events, expired, problems }: Verification): string {
  const name = `${chain === 0 ? 'the operator' : (org ?? 'an unknown organisation')} (chain ${chain})`;
  if (!ok) return [`FAILED  ${name}`, ...problems.map(({ detail }) => `        ${detail}`)].join('\n');
  return `ok      ${name}: ${events} ${events === 1 ? 'event' : 'events'}${expired ? `, ${expired} expired` : ''}`;
}
