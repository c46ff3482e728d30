import { generateKeyPairSync, randomUUID } from 'node:crypto';
import { once } from 'node:events';
import { createServer } from 'node:http';
import Provider from 'oidc-provider';

/** A real OIDC provider on loopback, which a site reaches with `FORGEWARD_OUTBOUND_ALLOW=127.0.0.0/8`. */
export async function startIdentityProvider() {
  let answer;
  const server = createServer((request, response) => {
    if (provider.isDown) response.writeHead(503).end();
    else answer(request, response);
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  const issuer = `http://127.0.0.1:${server.address().port}`;
  const client = { client_id: 'deployer', client_secret: randomUUID() };

  const provider = {
    issuer,
    isDown: false,
    /** Added to each JWT. */
    claims: {},

    changeKey() {
      provider.key = { kid: randomUUID(), ...generateKeyPairSync('rsa', { modulusLength: 2048 }) };
      answer = new Provider(issuer, {
        clients: [{ ...client, grant_types: ['client_credentials'], redirect_uris: [], response_types: [] }],
        jwks: { keys: [{ ...provider.key.privateKey.export({ format: 'jwk' }), kid: provider.key.kid }] },
        // Its clients are static and its tokens are JWTs, so it has nothing to store.
        adapter: () => ({ async find() {}, async upsert() {} }),
        ttl: { ClientCredentials: 600 },
        extraTokenClaims: () => provider.claims,
        features: {
          devInteractions: { enabled: false },
          clientCredentials: { enabled: true },
          resourceIndicators: {
            getResourceServerInfo: (_context, audience) => ({ audience, scope: '', accessTokenFormat: 'jwt' }),
          },
        },
      }).callback();
    },

    /** From its token endpoint, with the subject `deployer`. */
    async jwtFor(resource) {
      const response = await fetch(`${issuer}/token`, {
        method: 'POST',
        headers: { authorization: `Basic ${btoa(`${client.client_id}:${client.client_secret}`)}` },
        body: new URLSearchParams({ grant_type: 'client_credentials', resource }),
      });
      if (!response.ok) throw new Error(await response.text());
      return (await response.json()).access_token;
    },

    stop() {
      server.close().closeAllConnections();
    },
  };
  provider.changeKey();
  return provider;
}
