import type { ForgeUser, Role } from '../../../plugin/directory.ts';
import type { Scope } from './scopes.ts';

/** `client` and `exchanged` tokens last an hour at most. A `session` is the console's cookie. */
export type TokenKind = 'personal' | 'org' | 'client' | 'exchanged' | 'session';

/** Whom an identity provider or our runner issuer vouched for. Never a forge user, whatever its claims say. */
export interface FederatedIdentity {
  issuer: string;
  subject: string;
  /** What an owner's rule gave it. Without one it is a member with no private repository. */
  role: Role;
  repositories: { id: number; permission: 'read' | 'write' }[];
  /** The rules that gave them. Deleting one revokes the token. */
  ruleIds?: number[];
  /** For the runner issuer: the id of the token that minted the JWT. */
  makerId?: number;
  /** The tokens that made its provider or rules, where it must not outlive them. */
  grantorIds?: number[];
  /** Those that it may report on. */
  images?: string[];
}

/** The caller of a request. */
export interface Principal {
  kind: TokenKind;
  tokenId: number;
  scopes: Scope[];
  createdAt: Date;
  expiresAt: Date;
  /** The name that the audit log records. */
  actor: string;
  /** Set when the caller is a person with a forge account. */
  user?: ForgeUser;
  /** Set for every other caller: the one organisation that it may act in. */
  orgId?: number;
  identity?: FederatedIdentity;
  /** The lifetime that an organisation holds against it: its own, or that of a maker which it refused. */
  judgedDays: (orgId: number) => Promise<number>;
}
