import { createContext } from 'preact';
import { useContext } from 'preact/hooks';

export interface Session {
  name: string;
  user: { id: number; login: string } | null;
  is_operator: boolean;
  is_partner: boolean;
  orgs: { slug: string; display_name: string; role: 'owner' | 'member' }[];
}

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  return useContext(SessionContext)!;
}

export function orgOf({ orgs }: Session, slug = ''): Session['orgs'][number] | undefined {
  return orgs.find((org) => org.slug.toLowerCase() === slug.toLowerCase());
}

export function useIsOwner(slug: string): boolean {
  return orgOf(useSession(), slug)?.role === 'owner';
}
