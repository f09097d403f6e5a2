import { z } from 'zod'
import { trackedBy } from '../../api/tracking.ts'
import { isObject } from '../../openstack/http/fields.ts'
import type { LiveStack } from './cluster.ts'

const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration'
const INSTANCE_LABEL = 'app.kubernetes.io/instance'

/** The tool that applies a stack's manifest. */
export interface ManagingTool {
  /** For messages, such as `Argo CD`. */
  readonly name: string
  /** It compares the stack with Git or with a release, where a plain apply knows only the fields that it has set. */
  readonly tracks: boolean
  /** With server-side apply, changing one of its fields makes its next apply fail with a conflict. */
  readonly serverSide: boolean
  /** Whether its manifest has this field of the spec. */
  readonly states: (path: readonly string[]) => boolean
}

const manifestShape = z.object({ spec: z.record(z.string(), z.unknown()) })

function lastAppliedSpec({ metadata }: LiveStack): Readonly<Record<string, unknown>> | undefined {
  try {
    return manifestShape.parse(JSON.parse(metadata.annotations?.[LAST_APPLIED] ?? '')).spec
  } catch {
    return undefined
  }
}

function has(tree: unknown, [step, ...rest]: readonly string[]): boolean {
  return step === undefined || (isObject(tree) && Object.hasOwn(tree, step) && has(tree[step], rest))
}

function trackingTool({ metadata }: LiveStack): string | undefined {
  const { [INSTANCE_LABEL]: instance, ...labels } = metadata.labels ?? {}
  const tool = trackedBy({ ...metadata, labels })
  if (tool !== undefined) return tool
  if (metadata.annotations?.['meta.helm.sh/release-name'] || labels['app.kubernetes.io/managed-by'] === 'Helm')
    return 'Helm'
  return instance ? trackedBy(metadata) : undefined
}

/** Undefined for a stack that no tool applies again, such as one from `kubectl heat create` or `kubectl create`. */
export function managingTool(stack: LiveStack): ManagingTool | undefined {
  const applied = lastAppliedSpec(stack)
  const entries = (stack.metadata.managedFields ?? []).filter(({ fieldsV1 }) => has(fieldsV1, ['f:spec']))
  const appliers = entries.filter(({ operation }) => operation === 'Apply')
  const owners = [...appliers, ...entries.filter(({ manager }) => manager === 'helm')]
  const states = (path: readonly string[]): boolean => {
    const fields = ['spec', ...path].map((step) => `f:${step}`)
    return has(applied, path) || owners.some(({ fieldsV1 }) => has(fieldsV1, fields))
  }
  const [applier] = appliers
  const serverSide = applier !== undefined
  const tracker = trackingTool(stack)
  if (tracker !== undefined) return { name: tracker, tracks: true, serverSide, states }
  if (applier) {
    const name = applier.manager === 'kubectl' ? 'kubectl apply' : (applier.manager ?? 'server-side apply')
    return { name, tracks: false, serverSide, states }
  }
  // What `import` and `export` print is applied once, and is not kept.
  const isOneOff = has(applied, ['adopt']) && has(applied, ['template', 'inline'])
  return applied && !isOneOff ? { name: 'kubectl apply', tracks: false, serverSide, states } : undefined
}
