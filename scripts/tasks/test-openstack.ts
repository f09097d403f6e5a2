import { vitest } from '../vitest.ts'
import { withLab } from '../lab.ts'

const OPTIONAL_SERVICES = [
  'octavia',
  'designate',
  'barbican',
  'swift',
  'aodh',
  'manila',
  'magnum',
  'trove',
  'mistral',
  'zaqar',
  'sso',
  'proxy',
  'vpnaas',
  'taas',
  'l2gw',
  'ironic',
]

/**
 * What fits in CI's time beside OpenStack's suites for Heat, which build many networks, ports and servers: the safe
 * defaults, the example through kubectl and Argo CD, and a sample of the scenarios.
 */
const SAMPLE = ['client', 'three-tier', 'nova-keys-and-groups', 'cinder', 'lifecycle.slow', 'safe-defaults.slow']

const args = process.argv.slice(2)
const sampled = args.length === 0
if (sampled) process.env.LIFECYCLE_SAMPLE = 'true'
const selection = sampled
  ? [
      ...SAMPLE.map((name) => `test/integration/cloud/${name}.test.ts`),
      'test/lab/argocd.slow.test.ts',
      'test/lab/heat-api/suites.slow.test.ts',
    ]
  : args.filter((arg) => arg !== '--all')
process.exitCode = await withLab(sampled ? ['swift'] : OPTIONAL_SERVICES, () => vitest(['lab'], selection))
