import type { Hook } from '../core/definition.ts'
import type { Locate } from '../evaluate/evaluator.ts'
import type { Diagnostics } from '../core/diagnostics.ts'
import { str, typeName } from '../value/python.ts'
import { quote } from '../value/quote.ts'
import { registryBase } from './file-references.ts'
import type { RegistryMapping, ResourceRules } from './registry.ts'
import { didYouMean } from '../core/suggest.ts'
import { isDict, isList, type Dict } from '../value/value.ts'

const HOOKS: readonly Hook[] = ['pre-create', 'pre-update', 'pre-delete', 'post-create', 'post-update', 'post-delete']
const ACTIONS = ['update', 'replace'] as const
const SETTINGS = ['hooks', 'restricted_actions', 'base_url']

/** Reads `resource_registry`, or one resource's entry in it, which has the same form. `from` is the file's path. */
export function readRules(level: Dict, from: string, locate: Locate, diagnostics: Diagnostics): ResourceRules {
  const origin = registryBase(level, from)
  const types = new Map<string, RegistryMapping>()
  const resources = new Map<string, ResourceRules>()
  for (const [key, target] of level) {
    if (target === null || SETTINGS.includes(key)) continue
    if (typeof target === 'string') types.set(key, { key, target, origin, place: locate([key]) })
    else if (isDict(target))
      resources.set(
        key,
        readRules(target, origin, (path) => locate([key, ...path]), diagnostics),
      )
    else diagnostics.add(locate([key]), `a type maps to another type or a template's path, not to ${typeName(target)}`)
  }
  return {
    place: locate([]),
    types,
    resources,
    hooks: readChoices(level, 'hooks', HOOKS, locate, diagnostics),
    restrictedActions: readChoices(level, 'restricted_actions', ACTIONS, locate, diagnostics),
  }
}

function readChoices<T extends string>(
  level: Dict,
  key: string,
  known: readonly T[],
  locate: Locate,
  diagnostics: Diagnostics,
): T[] {
  const written = level.get(key) ?? []
  return (isList(written) ? written : [written]).flatMap((item, index) => {
    const choice = known.find((name) => name === item)
    if (!choice) {
      diagnostics.add(
        locate([key, index]),
        `${quote(item)} is not one of ${known.join(', ')}.${didYouMean(str(item), known)}`,
      )
    }
    return choice ?? []
  })
}
