import type { StackInput } from '../hot/core/definition.ts'
import { fromPlain } from '../hot/value/plain.ts'
import { sizeOf } from '../hot/value/size.ts'
import { decodeValue } from '../hot/value/encoding.ts'
import { Secret, type Term, UNKNOWN } from '../hot/value/value.ts'
import type { ParameterSource, Spec } from '../api/spec.ts'
import { SourceError, listNames } from './source-error.ts'
import type { ObjectReader } from './object-reader.ts'
import { decodeSource, originOf } from './decode.ts'

async function readParameter(reader: ObjectReader, field: string, source: ParameterSource): Promise<Term> {
  const { secretKeyRef, configMapKeyRef, stackOutputRef } = source
  const decode = (bytes: Uint8Array): string => decodeSource(field, originOf(source), decodeValue, bytes)
  if (secretKeyRef) return new Secret(decode(await reader.key(field, 'Secret', secretKeyRef)))
  if (configMapKeyRef) return decode(await reader.key(field, 'ConfigMap', configMapKeyRef))
  if (!stackOutputRef) throw SourceError.invalid(field, 'give one of secretKeyRef, configMapKeyRef, stackOutputRef')
  const { name, key } = stackOutputRef
  const outputs = await reader.outputs(name)
  const value = outputs?.get(key)
  reader.count(field, sizeOf(value ?? null))
  if (value !== undefined) return value
  const message = `${field}: HeatStack "${name}" has no output "${key}" (its outputs: ${listNames(outputs?.keys() ?? [])})`
  throw new SourceError({ reason: 'DependencyNotReady', message, outlook: 'unknown' })
}

/** `unknown` names the parameters that a plan cannot read yet. */
export async function readParameters(
  reader: ObjectReader,
  spec: Spec,
  unknown?: ReadonlySet<string>,
): Promise<Pick<StackInput, 'parameters' | 'referenced'>> {
  const given = Object.entries(spec.parameters ?? {})
  const parameters = new Map<string, Term>(given.map(([name, value]) => [name, fromPlain(value)]))
  for (const [index, source] of (spec.parametersFrom ?? []).entries()) {
    const field = `spec.parametersFrom[${index}]`
    if (parameters.has(source.name)) {
      const other = given.some(([name]) => name === source.name) ? 'spec.parameters' : 'an earlier entry'
      throw SourceError.invalid(field, `parameter "${source.name}" is also given in ${other}`)
    }
    parameters.set(source.name, unknown?.has(source.name) ? UNKNOWN : await readParameter(reader, field, source))
  }
  return { parameters, referenced: new Set(spec.parametersFrom?.map(({ name }) => name)) }
}
