import { decodeJwt } from 'jose';
import {
  AUTHORIZE_PATH,
  createApplication,
  deleteApplication,
  findApplication,
  redeemCode,
  SIGN_IN_SCOPE,
} from '../../../plugin/sign-in.ts';
import { coalesce } from '../../platform/core/coalesce.ts';
import type { RowOf } from '../../platform/database/table.ts';
import { forgeApplications } from '../tables.ts';
import { perServices, type Services } from '../../platform/services.ts';
import { startSession } from '../sessions/service.ts';
import { hashCredential } from '../../platform/core/credentials.ts';
import { type Attempt, authorizationUrl, LOGIN_PATH, SignInError } from './attempt.ts';

export const FORGE_CALLBACK_PATH = `${LOGIN_PATH}/callback`;

const PURPOSE = 'forge application secret';

const application = perServices((services) => coalesce((redirectUri: string) => register(services, redirectUri)));

/** Registers on first use, and again if it has been deleted in the forge. Of replicas that race, one wins. */
async function register(services: Services, redirectUri: string): Promise<RowOf<typeof forgeApplications>> {
  const { db, forge, keyring } = services;
  const rows = db.of(forgeApplications);
  const redirect_hash = hashCredential(redirectUri);
  const known = await rows.find({ redirect_hash });
  if (known) {
    const present = await findApplication(forge, known.forge_id);
    if (present?.client_id === known.client_id && present.redirect_uris.includes(redirectUri)) return known;
    await rows.delete({ redirect_hash, client_id: known.client_id });
  }
  const { id, client_id, client_secret } = await createApplication(forge, redirectUri);
  const encrypted_secret = keyring.encrypt(PURPOSE, client_secret);
  await rows.createAll([{ redirect_hash, forge_id: id, client_id, encrypted_secret }], { ignoreDuplicates: true });
  const kept = (await rows.find({ redirect_hash }))!;
  if (kept.client_id !== client_id) await deleteApplication(forge, id);
  return kept;
}

export async function forgeSignInUrl(services: Services, attempt: Attempt): Promise<string> {
  const redirect_uri = services.rootUrl + FORGE_CALLBACK_PATH;
  const { client_id } = await application(services)(redirect_uri);
  const client = { client_id, redirect_uri, scope: SIGN_IN_SCOPE };
  return authorizationUrl(services.rootUrl + AUTHORIZE_PATH, attempt, client);
}

/** Gives the session's cookie. */
export async function finishForgeSignIn(services: Services, attempt: Attempt, code: string): Promise<string> {
  if (attempt.provider) throw new SignInError('expired');
  const redirect_uri = services.rootUrl + FORGE_CALLBACK_PATH;
  const { client_id, encrypted_secret } = await application(services)(redirect_uri);
  const client_secret = services.keyring.decrypt(PURPOSE, encrypted_secret);
  const grant = { code, code_verifier: attempt.verifier, redirect_uri, client_id, client_secret };
  const idToken = await redeemCode(services.forge, grant);
  if (!idToken) throw new SignInError('invalid_response', 'the forge refused the code');

  // It came over the connection that tells us who everyone is, so its signature would add nothing.
  const { sub = '', aud, nonce } = decodeJwt(idToken);
  if (![aud].flat().includes(client_id) || nonce !== attempt.nonce || !/^\d+$/.test(sub)) {
    throw new SignInError('invalid_response', "the forge's ID token is for another sign-in");
  }
  const user = await services.directory.userById(Number(sub));
  if (!user?.isEnabled) throw new SignInError('account_disabled');
  return startSession(services, { user });
}
