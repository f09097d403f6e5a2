import { isDeepStrictEqual } from 'node:util'
import type { SpecInput } from '../../api/spec.ts'
import { isObject } from '../../openstack/http/fields.ts'
import type { LiveStack } from '../cluster/cluster.ts'
import { type ManagingTool, managingTool } from '../cluster/managing-tool.ts'
import { describeTemplateSource } from '../text/template-source.ts'
import { UserError } from '../user-error.ts'

const FIELDS_NAMED = 8
/** Unlike parameters, these are never secret. */
const SHOWN_VALUES = ['powerState', 'timeout', 'rollbackOnFailure']

/** An edit that belongs in a commit. `advice` is the message without the flag that overrides it. */
export class ManagedElsewhere extends UserError {
  readonly advice: string

  constructor(advice: string) {
    super(`${advice}\nTo edit the stack all the same, pass --override.`)
    this.advice = advice
  }
}

interface FieldEdit {
  readonly path: readonly string[]
  /** Undefined if the field is removed. */
  readonly value: unknown
}

function editsBetween(before: unknown, after: unknown, path: readonly string[] = []): FieldEdit[] {
  if (isDeepStrictEqual(before, after)) return []
  const [old = {}, now = {}] = [before, after]
  if (!isObject(old) || !isObject(now)) return [{ path, value: after }]
  const valueAt = (object: typeof old, key: string): unknown => (Object.hasOwn(object, key) ? object[key] : undefined)
  return [...new Set([...Object.keys(old), ...Object.keys(now)])].flatMap((key) =>
    editsBetween(valueAt(old, key), valueAt(now, key), [...path, key]),
  )
}

function describeEdit({ spec }: LiveStack, { path: [field = '', key], value }: FieldEdit): string {
  if (field === 'template') return `change ${describeTemplateSource(spec)}`
  const name = ['spec', field, ...(key === undefined ? [] : [key])].join('.')
  if (value === undefined) return `remove ${name}`
  return SHOWN_VALUES.includes(field) ? `set ${name} to ${JSON.stringify(value)}` : `set ${name}`
}

/** Whether the edit would outlive the tool's next apply, make that fail, or set the stack apart from what it tracks. */
function interferes({ tracks, serverSide, states }: ManagingTool, { path, value }: FieldEdit): boolean {
  if (states(path)) return tracks || serverSide
  // Taking an earlier edit back brings the stack closer to its manifest.
  if (value === undefined || (path[0] === 'powerState' && value === 'Running')) return false
  // A manifest that leaves the power state out leaves it to commands, and a template's name changes nothing by itself.
  return tracks || !['powerState', 'template.path'].includes(path.join('.'))
}

/**
 * Throws ManagedElsewhere if a new spec would break or override the tool that manages the stack, unless `override` is set.
 * Otherwise it returns a warning if the stack has such a tool.
 */
export function checkManagedEdit(stack: LiveStack, after: SpecInput, override = false): string | undefined {
  const tool = managingTool(stack)
  const edits = tool ? editsBetween(stack.spec, after) : []
  if (!tool || edits.length === 0) return undefined
  const steps = [...new Set(edits.map((edit) => describeEdit(stack, edit)))]
  const commit = [...steps.slice(0, FIELDS_NAMED), ...(steps.length > FIELDS_NAMED ? ['and more'] : [])].join('; ')
  const managed = `${stack.metadata.name} is managed by ${tool.name}`
  if (!edits.some((edit) => interferes(tool, edit))) {
    const isUndone = edits.some(({ path }) => tool.states(path))
    return isUndone ? `${managed}, whose next apply undoes this. To keep it, commit it: ${commit}` : undefined
  }
  if (override) return `${managed}, and now differs from its manifest. Commit this change, or take it back: ${commit}`
  throw new ManagedElsewhere(
    `${managed}, so nothing was changed: this edit would override its manifest, or make its next apply fail.\n` +
      `Commit this instead: ${commit}.`,
  )
}
