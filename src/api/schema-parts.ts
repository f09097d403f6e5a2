import { z } from 'zod'
import { DURATION } from './duration.ts'

/** CEL rules, as metadata of a schema. */
type Rules = Record<'x-kubernetes-validations', { readonly rule: string; readonly message: string }[]>

export function rule(cel: string, message: string): Rules {
  return { 'x-kubernetes-validations': [{ rule: cel, message }] }
}

export function allRules(...rules: Rules[]): Rules {
  return { 'x-kubernetes-validations': rules.flatMap((each) => each['x-kubernetes-validations']) }
}

export function exactlyOne(...fields: string[]): Rules {
  const count = fields.map((field) => `(has(self.${field}) ? 1 : 0)`).join(' + ')
  return rule(`${count} == 1`, `give exactly one of ${fields.join(', ')}`)
}

export function objectName(description: string): z.ZodString {
  const subdomain = /^[a-z0-9]([-a-z0-9]*[a-z0-9])?([.][a-z0-9]([-a-z0-9]*[a-z0-9])?)*$/
  return z.string().max(253).regex(subdomain).describe(description)
}

export function duration(description: string): z.ZodString {
  const atLeastASecond = rule("duration(self) >= duration('1s')", 'must be at least 1s')
  return z
    .string()
    .max(32)
    .regex(DURATION)
    .meta({ description, ...atLeastASecond })
}

export function ref(kind: string): z.ZodObject<{ name: z.ZodString }> {
  return z.object({ name: objectName(`The name of a ${kind} in the stack's namespace.`) })
}

export function keyRef(kind: string): z.ZodObject<{ name: z.ZodString; key: z.ZodString }> {
  return ref(kind).extend({ key: z.string().min(1).max(253).describe(`A key of the ${kind}.`) })
}
