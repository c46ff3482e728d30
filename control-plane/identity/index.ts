export { federationFeature } from './federation/feature.ts';
export { oauthFeature } from './oauth/feature.ts';
export { sessionsFeature } from './sessions/feature.ts';
export { signInFeature } from './sign-in/feature.ts';
export { ssoFeature } from './sso/feature.ts';
export { tokens } from './tables.ts';
export { authenticate, presentedCredential } from './tokens/authenticate.ts';
export { tokensFeature } from './tokens/feature.ts';
export { storeToken } from './tokens/store.ts';
