import { posix } from 'node:path'
import type { SourceFile } from '../core/definition.ts'
import type { Path } from '../evaluate/evaluator.ts'
import type { Limits } from '../core/limits.ts'
import type { Place } from '../core/template-error.ts'
import { isDict, isList, type Value } from '../value/value.ts'
import { parseDocument } from '../yaml/index.ts'
import { childOf } from '../yaml/source-map.ts'

export interface FileReference {
  /** Resolved against the file that names it. */
  readonly path: string
  readonly role: 'template' | 'environment' | 'file'
  readonly place: Place
}

/** Heat takes a type for a file only by these endings. */
export function namesTemplate(type: string): boolean {
  return type.endsWith('.yaml') || type.endsWith('.template')
}

function isUrl(path: string): boolean {
  return /^[a-z][a-z\d+.-]*:\/\//i.test(path)
}

/** The path or URL that `reference` means when it is written in the file `from`. */
export function resolvePath(from: string, reference: string): string {
  if (isUrl(reference)) return URL.parse(reference)?.href ?? reference
  if (isUrl(from)) return URL.parse(reference, from)?.href ?? reference
  if (reference.startsWith('/')) return posix.normalize(reference)
  return posix.join(from.slice(0, from.lastIndexOf('/') + 1), reference)
}

/** What paths in one level of a `resource_registry` are relative to: its `base_url`, if it has one. */
export function registryBase(level: Value | undefined, from: string): string {
  const base = childOf(level, 'base_url')
  return typeof base === 'string' && base !== '' ? resolvePath(from, base.replace(/\/?$/, '/')) : from
}

type Visit = (from: string, reference: string, role: FileReference['role'], path: Path) => void

/** The files that one file names, each once for a role, as the `openstack` client gathers them. Throws TemplateError. */
export function referencedFiles(file: SourceFile, role: 'template' | 'environment', limits: Limits): FileReference[] {
  const { value, locate } = parseDocument(file, limits, role === 'template' ? 'json' : 'yaml')
  const found = new Map<string, FileReference>()
  const visit: Visit = (from, reference, kind, at) => {
    const path = resolvePath(from, reference)
    if (!found.has(`${kind} ${path}`)) found.set(`${kind} ${path}`, { path, role: kind, place: locate(at) })
  }
  if (role === 'template') visitTemplate(value, [], file.path, visit)
  else visitRegistry(childOf(value, 'resource_registry'), ['resource_registry'], file.path, visit)
  return [...found.values()]
}

/**
 * The client looks everywhere, which is how it finds a group's `resource_def`. A chain's list of types is added here, and
 * a `TemplateURL`, which Heat fetches itself. `owner` is the type of the resource around `value`.
 */
function visitTemplate(value: Value, path: Path, from: string, visit: Visit, owner?: Value): void {
  if (!isList(value) && !isDict(value)) return
  const listsTypes = isList(value) && path.at(-1) === 'resources' && path.at(-2) === 'properties'
  const embedded = owner === 'OS::Heat::Stack' && path.at(-1) === 'template' && path.at(-2) === 'properties'
  const type = childOf(value, 'type') ?? owner
  for (const [step, item] of value.entries()) {
    if (typeof item !== 'string') visitTemplate(item, [...path, step], from, visit, type)
    else if (step === 'get_file') visit(from, item, embedded ? 'template' : 'file', [...path, step])
    else if (step === 'TemplateURL') visit(from, item, 'template', [...path, step])
    else if ((step === 'type' || step === 'Type' || listsTypes) && namesTemplate(item)) {
      visit(from, item, 'template', [...path, step])
    }
  }
}

function visitRegistry(level: Value | undefined, path: Path, from: string, visit: Visit): void {
  if (!isDict(level)) return
  const base = registryBase(level, from)
  for (const [key, target] of level) {
    if (typeof target !== 'string') visitRegistry(target, [...path, key], base, visit)
    else if (key !== 'base_url' && namesTemplate(target)) visit(base, target, 'template', [...path, key])
  }
}
