import { beforeAll, test, vi } from 'vitest'
import { dumps, loads } from '../../../src/hot/value/json.ts'
import { type Dict, type Value } from '../../../src/hot/value/value.ts'
import { logInTo, ProjectApi, serveProjects } from '../../../testbed/heat-api/project-api.ts'
import { type Case, recordedCases } from '../../conformance/cases.ts'
import { DIFFERENCES } from '../../conformance/differences.ts'
import { useChosenCloud } from './recorded/chosen-cloud.ts'

/** Where the API's answer is not the one that the engine gives when it is called directly. */
const THROUGH_API = new Map([
  // A parameter is converted as in Heat, whereas a HeatStack's is refused.
  ['parameters/string-given-boolean', undefined],
  // A byte order mark is dropped as a source is read, so this is JSON as it would be without one. Heat reads it as YAML.
  ['yaml/json-with-byte-order-mark-is-yaml', '{"out": 1000.0}'],
])

vi.setConfig({ maxConcurrency: 6 })

let api: ProjectApi

beforeAll(async () => {
  const leaveCloud = await useChosenCloud()
  const token = await logInTo('demo')
  const installation = await serveProjects([token])
  api = new ProjectApi(installation.api.url, token)
  return () => installation.stop().finally(leaveCloud)
})

/** The request with which the case was recorded. */
function bodyOf({ input }: Case, name: string): string {
  const { template, environments, files, parameters } = input
  return dumps(
    new Map<string, Value>([
      ['stack_name', name],
      ['template', template.text],
      ['files', new Map([...files, ...environments].map(({ path, text }) => [path, text]))],
      ['environment_files', environments.map(({ path }) => path)],
      ['parameters', parameters as Dict],
      ['disable_rollback', true],
    ]),
  )
}

/** The outputs with exact numbers, or the stage that failed, and the words that explain it. */
async function outcomeOf(path: string): Promise<[outcome: string, story: string]> {
  const { stack_status: status, stack_status_reason: reason } = await api.untilAtRest(path)
  if (status !== 'CREATE_COMPLETE') return [status === 'CREATE_FAILED' ? 'create' : status, reason]
  const { text } = await api.send('GET', path)
  const outputs = ((loads(text) as Dict).get('stack') as Dict).get('outputs') as Dict[]
  if (outputs.some((output) => output.has('output_error'))) return ['output', text]
  const values = new Map(outputs.map((output) => [output.get('output_key') as string, output.get('output_value')!]))
  return [dumps(values, { sortKeys: true }), '']
}

async function play(each: Case, name: string): Promise<[outcome: string, story: string]> {
  const { status, body, text } = await api.send('POST', '/stacks', bodyOf(each, name))
  if (status !== 201) return [[400, 404, 413].includes(status) ? 'validate' : `HTTP ${status}`, text]
  const path = `/stacks/${name}/${body.stack.id}`
  return outcomeOf(path).finally(() => api.call('DELETE', path))
}

const cases = recordedCases().map((each, index) => [each.id, each, `conformance-${index}`] as const)

test.concurrent.for(cases)('%s', async ([, each, name], { expect }) => {
  const { id, expected } = each
  const [outcome, story] = await play(each, name)
  const difference = (THROUGH_API.has(id) ? THROUGH_API : DIFFERENCES).get(id)
  if (difference instanceof RegExp) expect(outcome, story).toMatch(difference)
  // What is certain to fail may be refused before anything is created.
  else if (!difference && expected === 'create') expect(outcome, story).toBeOneOf(['create', 'validate'])
  else
    expect(outcome, story).toBe(
      difference ?? (typeof expected === 'string' ? expected : dumps(expected, { sortKeys: true })),
    )
})
