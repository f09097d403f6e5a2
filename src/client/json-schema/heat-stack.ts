import { z } from 'zod'
import { API_VERSION, KIND } from '../../api/names.ts'
import { objectName } from '../../api/schema-parts.ts'
import { specSchema } from '../../api/spec.ts'

const texts = z.record(z.string(), z.string()).optional()

const heatStack = z
  .object({
    apiVersion: z.literal(API_VERSION),
    kind: z.literal(KIND),
    metadata: z.looseObject({
      name: objectName("The stack's name."),
      namespace: z.string().optional().describe('The namespace of the stack, and of all that it reads.'),
      labels: texts,
      annotations: texts,
    }),
    spec: specSchema,
    status: z.looseObject({}).optional().describe('Written by the operator.'),
  })
  .meta({
    title: KIND,
    description: 'A HeatStack runs an OpenStack Heat template and keeps its resources as the template says.',
  })

/** Says in JSON Schema what the API server enforces in other ways: no unknown fields, and exactly one of some. */
function makeStrict({ jsonSchema }: { jsonSchema: Record<string, unknown> }): void {
  if (jsonSchema.properties) jsonSchema.additionalProperties ??= false
  const [, choices] =
    /"give exactly one of ([\w, ]+)"/.exec(JSON.stringify(jsonSchema['x-kubernetes-validations'] ?? '')) ?? []
  if (choices) jsonSchema.oneOf = choices.split(', ').map((field) => ({ required: [field] }))
  delete jsonSchema['x-kubernetes-validations']
}

export function heatStackSchema(): object {
  return z.toJSONSchema(heatStack, { target: 'draft-7', io: 'input', override: makeStrict })
}
