// Writes the plugin's archive and its krew manifest, from a tree that has been built.
// Usage: node scripts/plugin-archive.ts FOLDER URL, where URL is that of the folder once it is published.
import { execFileSync } from 'node:child_process'
import { createHash } from 'node:crypto'
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { dump } from 'js-yaml'

const ARCHIVE = 'kubectl-heat.tar.gz'
const PROGRAM = 'bin/kubectl-heat.js'
/** The bundle loads these from node_modules. None has native code, so one archive serves every platform. */
const UNBUNDLED = ['undici', 'string-width', 'wrap-ansi', 'log-update']

const [folder, url] = process.argv.slice(2)
if (!folder || !url) throw new Error('usage: node scripts/plugin-archive.ts FOLDER URL')

const selector = UNBUNDLED.flatMap((name) => [`:root > #${name}`, `:root > #${name} *`]).join(', ')
const packages = JSON.parse(execFileSync('npm', ['query', '--package-lock-only', selector], { encoding: 'utf8' })) as {
  location: string
}[]
// The archive has a nested package already, inside the folder of the package that needs it.
const locations = packages.map(({ location }) => location).filter((path) => path.lastIndexOf('node_modules') === 0)
const files = [PROGRAM, 'bin/launch.js', 'dist/cli', 'package.json', 'LICENSE', ...locations]
mkdirSync(folder, { recursive: true })
execFileSync('tar', ['-czhf', join(folder, ARCHIVE), ...files])

const { version } = JSON.parse(readFileSync('package.json', 'utf8')) as { version: string }
const platform = {
  selector: { matchExpressions: [{ key: 'os', operator: 'In', values: ['linux', 'darwin'] }] },
  uri: `${url}/${ARCHIVE}`,
  sha256: createHash('sha256')
    .update(readFileSync(join(folder, ARCHIVE)))
    .digest('hex'),
  bin: PROGRAM,
}
const spec = {
  version: `v${version}`,
  shortDescription: 'Work with OpenStack Heat templates and HeatStacks',
  description: 'Validates, plans, runs and inspects the Heat templates that heatstack-operator manages.',
  caveats: 'This plugin needs Node.js 22.19 or newer on the PATH.',
  platforms: [platform],
}
const manifest = {
  apiVersion: 'krew.googlecontainertools.github.com/v1alpha2',
  kind: 'Plugin',
  metadata: { name: 'heat' },
  spec,
}
writeFileSync(join(folder, 'heat.yaml'), dump(manifest))
