import type { SourceFile } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { MASK } from '../../hot/value/value.ts'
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

export async function environmentOf(view: StackView, limits: Limits): Promise<unknown> {
  const input = await inputOf(view)
  const environments = input.environments.filter(({ text }) => text !== MASK)
  return exact(mergedEnvironment({ ...input, template: readable(input.template), environments }, limits))
}

export async function filesOf(view: StackView): Promise<Record<string, string>> {
  return Object.fromEntries((await inputOf(view)).files.map(({ path, text }) => [path, text]))
}
