import { SCANNERS } from '../../../../code-security/findings/terms.ts';
import type { PageEntry } from '../../shell/page-entry.ts';
import { Findings } from './list.tsx';
import { suffixOf } from './scanners.ts';
import { ScannerSettings } from './settings.tsx';

export const FINDINGS_PAGES = SCANNERS.flatMap((scanner): PageEntry[] => [
  {
    path: `/orgs/:slug/findings${suffixOf(scanner)}`,
    component: ({ slug }) => <Findings slug={slug} scanner={scanner} />,
    menu: suffixOf(scanner) ? undefined : ['Security', 'Findings'],
    forMembers: true,
  },
  {
    path: `/orgs/:slug/scanners${suffixOf(scanner)}`,
    component: ({ slug }) => <ScannerSettings slug={slug} scanner={scanner} />,
    menu: suffixOf(scanner) ? undefined : ['Security', 'Scanner settings'],
  },
]);
