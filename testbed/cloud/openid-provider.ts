import { once } from 'node:events'
import { createServer, type ServerOptions } from 'node:https'
// @ts-expect-error -- the package has no types
import Provider, { errors } from 'oidc-provider'

export const CLIENT = { id: 'operator', secret: 'client-secret-of-the-lab' }
export const ALICE = { username: 'alice', password: 'alice & her p\u00e4ssword' }

/** A real OpenID provider on loopback. Apache asks it about each token, as the client `keystone`. */
export async function startOpenIdProvider(port: number, tls: ServerOptions, keystoneSecret: string) {
  const url = `https://127.0.0.1:${port}`
  const backEnd = { redirect_uris: [], response_types: [] }
  const provider = new Provider(url, {
    clients: [
      {
        ...backEnd,
        client_id: CLIENT.id,
        client_secret: CLIENT.secret,
        grant_types: ['client_credentials', 'password'],
      },
      { ...backEnd, client_id: 'public', token_endpoint_auth_method: 'none', grant_types: ['password'] },
      { ...backEnd, client_id: 'keystone', client_secret: keystoneSecret, grant_types: [] },
    ],
    scopes: ['openid', 'profile'],
    ttl: { AccessToken: 600, ClientCredentials: 600, Grant: 600 },
    features: {
      devInteractions: { enabled: false },
      clientCredentials: { enabled: true },
      introspection: { enabled: true, allowedPolicy: () => true },
    },
  })
  // The provider leaves the password grant to its user, who has the accounts.
  const passwordGrant = async (context: any) => {
    const { client, params } = context.oidc
    if (params.username !== ALICE.username || params.password !== ALICE.password) throw new errors.InvalidGrant()
    const grant = new provider.Grant({ accountId: params.username, clientId: client.clientId })
    grant.addOIDCScope(params.scope)
    const token = new provider.AccessToken({
      accountId: params.username,
      client,
      grantId: await grant.save(),
      scope: params.scope,
    })
    context.body = { access_token: await token.save(), token_type: 'Bearer', expires_in: token.expiration }
  }
  provider.registerGrantType('password', passwordGrant, ['username', 'password', 'scope'])
  const server = createServer(tls, provider.callback())
  await once(server.listen(port, '127.0.0.1'), 'listening')
  return {
    url,
    async issueAccessToken(): Promise<string> {
      return new provider.ClientCredentials({ client: await provider.Client.find(CLIENT.id) }).save()
    },
    stop: () => server.close().closeAllConnections(),
  }
}
