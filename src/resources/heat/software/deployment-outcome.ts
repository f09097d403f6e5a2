import { entries } from '../../../engine/resource/coerce.ts'
import type { ResourceData } from '../../../engine/resource/context.ts'
import type { SignalEndpoint } from '../../../engine/resource/resource-type.ts'
import { str, truthy } from '../../../hot/value/python.ts'
import { type Dict, isDict, reveal, type Term, type Value } from '../../../hot/value/value.ts'
import { fieldsOf } from './derived-config.ts'
import { nameField } from '../../common/agent-metadata.ts'

export const STANDARD_OUTPUTS = ['deploy_stdout', 'deploy_stderr', 'deploy_status_code']

export function outputsOf({ data }: Pick<ResourceData, 'data'>): Dict {
  const outputs = reveal(data.get('outputs') ?? null)
  return isDict(outputs) ? outputs : new Map()
}

function errorsIn(body: Dict, declared: readonly ReadonlyMap<string, Term>[]): string[] {
  const code = body.get('deploy_status_code') ?? null
  const errorOutputs = declared.filter((fields) => truthy(reveal(fields.get('error_output') ?? null))).map(nameField)
  return [
    ...(truthy(code) && str(code) !== '0' ? [`it exited with status code ${str(code)}`] : []),
    ...errorOutputs
      .filter((name) => body.has(name))
      .map((name) => `it set the error output ${name}: ${str(body.get(name) ?? null)}`),
  ]
}

/** Only the first answer to an action counts. */
export const deploymentEndpoint: SignalEndpoint = {
  check: (_, body) => (isDict(body) || !truthy(body) ? undefined : 'a signal must be a JSON object'),
  receive(resource, given) {
    if (resource.data.get('status') !== 'IN_PROGRESS') return { message: 'Signal ignored: no answer is awaited' }
    const body = isDict(given) ? given : new Map<string, Value>()
    const declared = fieldsOf(entries(resource.data.get('derived') ?? null)?.get('outputs'))
    const names = [...declared.map(nameField).filter((name) => body.has(name)), ...STANDARD_OUTPUTS]
    const outputs = new Map([...outputsOf(resource), ...names.map((name) => [name, body.get(name) ?? null] as const)])
    const errors = errorsIn(body, declared)
    const outcome = { status: errors.length > 0 ? 'FAILED' : 'COMPLETE', reason: errors.join(', and ') }
    return {
      message: `Signal received: the deployment ${errors.length > 0 ? 'failed' : 'succeeded'}`,
      notes: { ...outcome, outputs },
    }
  },
}
