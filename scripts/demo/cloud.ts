import { existsSync, readFileSync } from 'node:fs'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { z } from 'zod'

export interface DemoCloud {
  readonly description: string
  /** The entry in clouds.yaml. */
  readonly name: string
  /** The keys of the stack's Secret. */
  readonly secret: Readonly<Record<string, string>>
  /** Only the simulator's is known. */
  readonly authUrl?: string
  stop?(): Promise<void>
}

const cloudsSchema = z.object({ clouds: z.record(z.string(), z.object({ cacert: z.string().nullish() }).nullable()) })

/** `heatUrl` goes in its catalog. */
export async function simulatedCloud(heatUrl?: string): Promise<DemoCloud> {
  const { startSimulator } = await import('../../testbed/simulator/index.ts')
  const simulator = await startSimulator({ heatUrl })
  return {
    description: `an OpenStack SIMULATOR at ${simulator.url}, not a real cloud (use --cloud NAME for one)`,
    name: 'demo',
    secret: { 'clouds.yaml': simulator.cloudsYaml },
    authUrl: `${simulator.url}/identity/v3`,
    stop: () => simulator.stop(),
  }
}

/** An entry of the clouds.yaml that the `openstack` client would use. */
export function realCloud(name: string): DemoCloud {
  const file = findConfig('clouds', process.env.OS_CLIENT_CONFIG_FILE)
  if (!file) throw new Error(`no clouds.yaml in OS_CLIENT_CONFIG_FILE or in ${folders().join(', ')}`)
  const text = readFileSync(file, 'utf8')
  const clouds = entriesOf(file, text)
  if (!clouds.has(name)) throw new Error(`${file} has no cloud "${name}"; it has ${[...clouds.keys()].join(', ')}`)

  const secure = findConfig('secure', process.env.OS_CLIENT_SECURE_FILE)
  const cacert = clouds.get(name)?.cacert?.replace(/^~(?=\/)/, homedir())
  const secret = {
    'clouds.yaml': text,
    ...(secure && { 'secure.yaml': readFileSync(secure, 'utf8') }),
    ...(cacert && { cacert: readFileSync(cacert, 'utf8') }),
  }
  return { description: `the real cloud "${name}" from ${file}`, name, secret }
}

function entriesOf(file: string, text: string): Map<string, { cacert?: string | null } | null> {
  try {
    return new Map(Object.entries(cloudsSchema.parse(load(text, { json: true })).clouds))
  } catch {
    // The parser's own message quotes the file, passwords and all.
    throw new Error(`${file} is not valid YAML with a "clouds" mapping`)
  }
}

function folders(): string[] {
  return [process.cwd(), join(process.env.XDG_CONFIG_HOME ?? join(homedir(), '.config'), 'openstack'), '/etc/openstack']
}

function findConfig(stem: string, chosen: string | undefined): string | undefined {
  const usual = folders().flatMap((folder) => ['yaml', 'yml'].map((suffix) => join(folder, `${stem}.${suffix}`)))
  return chosen || usual.find((path) => existsSync(path))
}
