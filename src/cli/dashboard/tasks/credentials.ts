import { STATE_LABEL } from '../../../api/names.ts'
import { hasCode } from '../../../kube/client.ts'
import { type DataObject, pathOf, SECRETS } from '../../../kube/objects.ts'
import { cloudNames, keyOf } from '../../../openstack/config/clouds-yaml.ts'
import { decodeCredentialKeys } from '../../../sources/credential-keys.ts'
import { stackName, task } from '../session/task.ts'

interface CredentialsSecret {
  readonly name: string
  /** The entries of its clouds.yaml. */
  readonly clouds: readonly string[]
}

function asCredentials({ metadata: { name }, data = {} }: DataObject): CredentialsSecret[] {
  try {
    const keys = decodeCredentialKeys(Object.entries(data).map(([key, text]) => [key, Buffer.from(text, 'base64')]))
    const cloudsYaml = keyOf(keys, 'clouds')
    if (cloudsYaml) return [{ name, clouds: cloudNames(keys, cloudsYaml).map(String) }]
    return [...keys].some((entry) => entry.join('=').includes('OS_AUTH_URL=')) ? [{ name, clouds: [] }] : []
  } catch {
    // The plan of a stack that names this Secret says what is wrong with it.
    return [{ name, clouds: [] }]
  }
}

/** The Secrets to suggest for a new stack. There are none for a user who may not list them, and who can type a name. */
export const credentials = task(stackName.pick({ namespace: true }), async ({ cluster }, { namespace }) => {
  const query = { labelSelector: `!${STATE_LABEL}`, fieldSelector: 'type=Opaque' }
  const found: CredentialsSecret[] = []
  try {
    for await (const { items } of cluster.client.pages<DataObject>(pathOf(SECRETS, { namespace }), { query })) {
      found.push(...items.flatMap(asCredentials))
    }
  } catch (error) {
    if (!hasCode(error, 403)) throw error
  }
  return found
})
