import type { Facade, Scope, SourceFile, StackDefinition } from '../../../src/hot/core/definition.ts'
import { DEFAULT_LIMITS, type Limits } from '../../../src/hot/core/limits.ts'
import { loadStack, type LoadOptions } from '../../../src/hot/bind/load.ts'
import { describeProblem, TemplateError } from '../../../src/hot/core/template-error.ts'
import { isDict, UNKNOWN, type Term } from '../../../src/hot/value/value.ts'

export const HEADER = 'heat_template_version: 2021-04-16\n'
export const IDENTITY = { name: 'web', id: 'stack-id', projectId: 'project', region: 'RegionOne' }
const FACADE: Facade = { metadata: new Map(), updatePolicy: new Map(), deletionPolicy: 'Delete' }
export const NOTHING_KNOWN: Scope = { reference: () => UNKNOWN, attribute: () => UNKNOWN, attributes: () => UNKNOWN }

export interface Setup extends Omit<LoadOptions, 'limits'> {
  path?: string
  files?: Record<string, string | Omit<SourceFile, 'path'>>
  environments?: (string | SourceFile)[]
  parameters?: Record<string, Term>
  limits?: Partial<Limits>
}

/** `body` is a template without its version. */
export function load(body: string, setup: Setup = {}): StackDefinition {
  const { path = 'main.yaml', files = {}, environments = [], parameters = {}, limits, ...options } = setup
  const input = {
    template: { path, text: HEADER + body },
    files: Object.entries(files).map(([name, file]) => ({
      path: name,
      ...(typeof file === 'string' ? { text: file } : file),
    })),
    environments: environments.map((file, index) =>
      typeof file === 'string' ? { path: `env${index}.yaml`, text: file } : file,
    ),
    parameters: new Map(Object.entries(parameters)),
  }
  return loadStack(input, IDENTITY, { ...options, limits: { ...DEFAULT_LIMITS, ...limits } })
}

export function output(stack: StackDefinition, scope = NOTHING_KNOWN): Term | undefined {
  return stack.outputs.get('out')?.evaluate(scope)
}

export function evaluate(
  expression: string,
  sections = '',
  setup: Setup = {},
  scope = NOTHING_KNOWN,
): Term | undefined {
  return output(load(`${sections}\noutputs: {out: {value: ${expression}}}`, setup), scope)
}

export function nest(stack: StackDefinition, name: string): StackDefinition {
  const resource = stack.resources.get(name)
  const properties = resource?.properties.evaluate(NOTHING_KNOWN)
  if (!resource || !isDict(properties)) throw new Error(`cannot nest ${name}`)
  return stack.nest(resource, properties, FACADE, IDENTITY)
}

export function problems(work: () => unknown): string[] {
  try {
    work()
    return []
  } catch (error) {
    if (error instanceof TemplateError) return error.problems.map(describeProblem)
    throw error
  }
}
