/** Blocks whatever the overrides say and leaves no event, so that `doctor` can prove the hook at any time. */
export const CANARY_RULE_ID = 'forgeward-canary';

export function canaryCredential(): string {
  // Loaded here, since the hook needs only the rule's id from this file.
  const { randomBytes } = process.getBuiltinModule('node:crypto');
  return `FORGEWARD-CANARY-${randomBytes(64).toString('base64').replace(/\W/g, '').slice(0, 32)}`;
}
