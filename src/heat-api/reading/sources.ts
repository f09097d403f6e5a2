import type { SourceFile, StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { type Dict, MASK } from '../../hot/value/value.ts'
import { parseDocument } from '../../hot/yaml/index.ts'
import { forbidden, notFound } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import { mergedEnvironment } from './environment.ts'
import { inputOf } from './show.ts'
import type { StackView } from './stack-view.ts'

function readable(file: SourceFile): SourceFile {
  if (file.text === MASK) throw forbidden('This HeatStack keeps the text in a Secret, so it is not shown.')
  return file
}

/** Parsed, as Heat gives it. */
export async function templateAt(view: StackView, path: string, limits: Limits): Promise<unknown> {
  const file = path === '' ? (await inputOf(view)).template : (await view.opened.graph())?.nestedStack(path)?.template
  if (!file) throw notFound('Template of stack', view.identityAt(path).name)
  return exact(parseDocument(readable(file), limits).value)
}

export function environmentIn(input: Omit<StackInput, 'parameters'>, limits: Limits): Dict {
  const environments = input.environments.filter(({ text }) => text !== MASK)
  return mergedEnvironment({ ...input, template: readable(input.template), environments }, limits)
}

/** A nested stack's parameters are the properties of its resource. */
export async function environmentOf(view: StackView, limits: Limits, path = view.request.path): Promise<unknown> {
  const environment = environmentIn(await inputOf(view), limits)
  if (path === '') return exact(environment)
  const { stored, isClear } = view.opened
  const declared = (await view.opened.graph())?.outline(path)?.parameters
  const properties = (isClear ? stored.unmaskedResource(path) : stored.resource(path))?.properties ?? []
  const given = [...properties].filter(([name, value]) => declared?.has(name) && value !== null)
  return exact(new Map(environment).set('parameters', new Map(given)))
}

export function filesIn({ files }: Pick<StackInput, 'files'>): Record<string, string> {
  return Object.fromEntries(files.map(({ path, text }) => [path, text]))
}

export async function filesOf(view: StackView): Promise<Record<string, string>> {
  return filesIn(await inputOf(view))
}
