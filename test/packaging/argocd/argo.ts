import { join } from 'node:path'
import { isDeepStrictEqual } from 'node:util'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'
import { outputOf } from '../../../testbed/process/process.ts'

export const CUSTOMIZATIONS = join(
  import.meta.dirname,
  '../../../argocd/resource_customizations/heatstack.dev/HeatStack',
)

function isMap(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value)
}

/** A table cannot hold a null, so Argo CD loses them too. */
function toLua(value: unknown): string {
  if (typeof value === 'string') return `"${[...Buffer.from(value)].map((byte) => `\\${byte}`).join('')}"`
  if (Array.isArray(value)) return `{${value.flatMap((item) => (item === null ? [] : toLua(item))).join()}}`
  if (!isMap(value)) return String(value ?? 'nil')
  const fields = Object.entries(value).map(([key, item]) => `[${toLua(key)}]=${toLua(item)}`)
  return `{${fields.join()}}`
}

/** Lua has one kind of empty table. Argo CD takes it for a map where the object had one. */
function withEmptyMaps(value: KubeObject, original: KubeObject): KubeObject {
  if (Array.isArray(value) && value.length === 0 && isMap(original)) return {}
  if (Array.isArray(value)) return value.map((item, index) => withEmptyMaps(item, original?.[index]))
  if (!isMap(value)) return value
  return Object.fromEntries(Object.entries(value).map(([key, item]) => [key, withEmptyMaps(item, original?.[key])]))
}

/** Throws the script's error. */
export async function runLua(path: string, globals: object): Promise<KubeObject> {
  const sandbox = join(import.meta.dirname, 'sandbox.lua')
  const { result, error } = JSON.parse(await outputOf('lua', [sandbox, path], { input: toLua(globals) }))
  if (error !== undefined) throw new Error(error)
  return result
}

export function health(obj: KubeObject): Promise<{ status: string; message: string }> {
  return runLua(join(CUSTOMIZATIONS, 'health.lua'), { obj })
}

export async function discover(obj: KubeObject): Promise<KubeObject[]> {
  const actions: Record<string, object> = await runLua(join(CUSTOMIZATIONS, 'actions/discovery.lua'), { obj })
  return Object.keys(actions)
    .toSorted()
    .map((name) => ({ name, ...actions[name] }))
}

/** Gives the object as the action leaves it. */
export async function act(action: string, obj: KubeObject, actionParams?: Record<string, string>): Promise<KubeObject> {
  return withEmptyMaps(await runLua(join(CUSTOMIZATIONS, 'actions', action, 'action.lua'), { obj, actionParams }), obj)
}

/** What Argo CD sends to the API server for an action. */
export function mergePatch(before: KubeObject, after: KubeObject): KubeObject {
  if (!isMap(before) || !isMap(after)) return after ?? null
  const changed = Object.keys({ ...before, ...after }).filter((key) => !isDeepStrictEqual(before[key], after[key]))
  return Object.fromEntries(changed.map((key) => [key, mergePatch(before[key], after[key])]))
}
