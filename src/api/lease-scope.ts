import { z } from 'zod'
import { GROUP, nameHash, OPERATOR } from './names.ts'
import { matchesSelector } from '../kube/label-selector.ts'
import type { Metadata } from '../kube/objects.ts'

/** On a Lease: the scope of its holders, as JSON. */
export const SCOPE_ANNOTATION = `${GROUP}/scope`
export const LEASE_NAME = new RegExp(`^${OPERATOR}(-[\\da-f]{16})?$`)

const scopeSchema = z.object({ namespaces: z.array(z.string()).readonly(), selector: z.string() })

/** The stacks that a process is set to run. No namespaces means all, and so does an empty selector. */
export type Scope = Readonly<z.output<typeof scopeSchema>>

export const EVERY_STACK: Scope = { namespaces: [], selector: '' }

/** Processes with the same scope share a Lease. */
export function leaseName({ selector, namespaces }: Scope): string {
  const text = [selector, ...namespaces.toSorted()].join(' ')
  return text ? `${OPERATOR}-${nameHash(text)}` : OPERATOR
}

/** Undefined for a Lease that has only the hash in its name. */
export function scopeOf({ name, annotations }: Metadata): Scope | undefined {
  if (name === OPERATOR) return EVERY_STACK
  try {
    return scopeSchema.parse(JSON.parse(annotations?.[SCOPE_ANNOTATION] ?? ''))
  } catch {
    return undefined
  }
}

function hasNamespace({ namespaces }: Scope, namespace: string): boolean {
  return namespaces.length === 0 || namespaces.includes(namespace)
}

export function includesStack(scope: Scope, { namespace, labels }: Metadata): boolean {
  return hasNamespace(scope, namespace) && matchesSelector(scope.selector, labels)
}

/** `by-label` is for two different selectors, where each stack's labels decide whether it is in both. */
export function overlap(a: Scope, b: Scope): 'none' | 'by-label' | 'certain' {
  if (a.namespaces.length > 0 && !a.namespaces.some((namespace) => hasNamespace(b, namespace))) return 'none'
  return a.selector && b.selector && a.selector !== b.selector ? 'by-label' : 'certain'
}
