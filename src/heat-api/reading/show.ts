import { NOT_YET, type StackGraph } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { ApiError, notFound } from '../protocol/errors.ts'
import { exact } from '../protocol/json.ts'
import { parameterTexts } from '../protocol/parameters.ts'
import type { Row } from '../protocol/query.ts'
import { stackDetails } from '../stacks/stack-row.ts'
import type { StackFacts } from '../stacks/summary.ts'
import type { StackView } from './stack-view.ts'

export const NO_DESCRIPTION = 'No description given'

async function resolvedOutputs(view: StackView, graph: StackGraph | undefined, only?: string): Promise<Row[]> {
  const { path, caller } = view.request
  const declared = [...(graph?.outline(path)?.outputs ?? [])].filter(([name]) => name === (only ?? name))
  const resolved = declared.length > 0 ? await (await view.opened.graphFor(caller))?.outputs(path, only) : undefined
  return declared.map(([name, description = NO_DESCRIPTION]) => {
    const error = resolved?.errors.get(name)
    const value = exact(resolved?.values.get(name) ?? null)
    return { output_key: name, description, output_value: value, output_error: error === NOT_YET ? undefined : error }
  })
}

export async function showStack(view: StackView, withOutputs = view.query.flag('resolve_outputs', true)): Promise<Row> {
  const { base, path } = view.request
  const { facts } = view
  const graph = await view.opened.graph()
  const outline = graph?.outline(path)
  const parameters = outline ? parameterTexts(outline.parameters, (name) => outline.jsonParameters.has(name)) : {}
  const details = stackDetails(base, { ...facts, description: outline?.description ?? facts.description }, parameters)
  return withOutputs ? { ...details, outputs: await resolvedOutputs(view, graph) } : details
}

export async function listOutputs({ opened, request }: StackView): Promise<Row[]> {
  const outputs = (await opened.graph())?.outline(request.path)?.outputs ?? []
  return [...outputs].map(([name, description = NO_DESCRIPTION]) => ({ output_key: name, description }))
}

export async function showOutput(view: StackView): Promise<Row> {
  const { output: name = '' } = view.request.parts
  const [output] = await resolvedOutputs(view, await view.opened.graph(), name)
  if (!output) throw new ApiError(404, 'NotFound', `Specified output key ${name} not found.`)
  return output
}

/** The nested stacks at every depth, each with its path. */
export function nestedStacks(view: StackView): (StackFacts & { readonly path: string })[] {
  const composites = view.opened.records.values().filter(({ kind, physicalId }) => kind === 'composite' && physicalId)
  return composites.map((record) => ({ ...view.nestedFacts(record), path: record.path })).toArray()
}

/** For a stack that the API did not make, a text from a Secret is the mask. */
export async function inputOf({ opened, request }: StackView): Promise<Omit<StackInput, 'parameters'>> {
  const input = (await opened.input()) ?? opened.stored.input()
  if (!input) throw notFound('Template of stack', request.stack.name)
  return input
}
