import { globSync, readFileSync } from 'node:fs'
import { basename, dirname, join } from 'node:path'
import { dump } from 'js-yaml'

const SCRIPTS = join(import.meta.dirname, '../argocd/resource_customizations/heatstack.dev/HeatStack')

function script(path: string): string {
  return readFileSync(join(SCRIPTS, path), 'utf8')
}

/** The text of argocd/argocd-cm.yaml, which holds the Lua scripts as Argo CD's settings. */
export function argoCdPatch(): string {
  const definitions = globSync('actions/*/action.lua', { cwd: SCRIPTS })
    .toSorted()
    .map((path) => ({ name: basename(dirname(path)), 'action.lua': script(path) }))
  const actions = { 'discovery.lua': script('actions/discovery.lua'), definitions }
  const data = {
    'resource.customizations.health.heatstack.dev_HeatStack': script('health.lua'),
    'resource.customizations.actions.heatstack.dev_HeatStack': dump(actions, { lineWidth: -1 }),
  }
  const configMap = { apiVersion: 'v1', kind: 'ConfigMap', metadata: { name: 'argocd-cm' }, data }
  return `# Generated from resource_customizations by \`npm run generate\`.\n${dump(configMap, { lineWidth: -1 })}`
}
