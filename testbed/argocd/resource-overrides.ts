import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'js-yaml'
import type { KubeObject } from '../cluster/client.ts'
import { run, temporaryFolder } from '../process/process.ts'
import type { Health } from './application.ts'
import { ARGOCD_CM } from './settings.ts'

export const CUSTOMIZATIONS = join(import.meta.dirname, '../../argocd/resource_customizations/heatstack.dev/HeatStack')

/** Has Argo CD run a script of argocd/argocd-cm.yaml on an object, with no cluster. Throws the script's error. */
async function runScript(command: string, object: KubeObject, ...args: string[]): Promise<string> {
  const folder = temporaryFolder('overrides')
  const file = join(folder.path, 'object.json')
  writeFileSync(file, JSON.stringify(object))
  // With `cat` as the diff program, an action prints the object before and after.
  const env = { HOME: folder.path, TMPDIR: folder.path, KUBECONFIG: '/dev/null', KUBECTL_EXTERNAL_DIFF: 'cat' }
  const settings = ['admin', 'settings', 'resource-overrides', `--argocd-cm-path=${ARGOCD_CM}`, '--loglevel=error']
  const outcome = await run('argocd', [...settings, command, file, ...args], { env }).finally(() => folder.remove())
  if (outcome.code === 0) return outcome.stdout
  throw new Error(JSON.parse(outcome.stderr.trim().split('\n').at(-1)!).msg)
}

export async function health(object: KubeObject): Promise<Health> {
  const [, status = '', message = ''] =
    /^STATUS: (\w+)\nMESSAGE: (.*)\n$/s.exec(await runScript('health', object)) ?? []
  return { status, message }
}

export async function listActions(object: KubeObject): Promise<{ name: string; disabled: boolean }[]> {
  const rows = (await runScript('list-actions', object)).matchAll(/^(\S+) +(true|false)$/gm)
  return [...rows].map(([, name = '', disabled]) => ({ name, disabled: disabled === 'true' }))
}

/** Gives the object as the action leaves it. */
export async function runAction(
  action: string,
  object: KubeObject,
  parameters: Record<string, string> = {},
): Promise<KubeObject> {
  const flags = Object.entries(parameters).map(([name, value]) => `--param=${name}=${value}`)
  const printed = await runScript('run-action', object, action, ...flags)
  return load(printed.slice(printed.lastIndexOf('\napiVersion:')))
}
