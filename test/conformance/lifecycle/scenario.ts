import { globSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { z } from 'zod'

const FOLDER = join(import.meta.dirname, 'scenarios')

const texts = z.record(z.string(), z.string())
const values = z.record(z.string(), z.unknown())

const changeShape = z
  .strictObject({
    template: z.string(),
    files: texts,
    environment: z.string(),
    parameters: values,
    rollback: z.boolean(),
  })
  .partial()

const tamperShape = z
  .strictObject({
    delete: z.string(),
    foreign_port_on: z.string(),
    foreign_network_as: z.string(),
    remove_foreign: z.boolean(),
  })
  .partial()

const expectationShape = z.strictObject({
  status: z.string(),
  rejected: z.boolean().default(false),
  resources: texts.default({}),
  survivors: z.array(z.string()).default([]),
  outputs: values.default({}),
  failed_path: z.string().default(''),
  reason_contains: z.string().default(''),
})

const operation = <T extends z.ZodRawShape>(action: T): z.ZodObject<T & { expect: typeof expectationShape }> =>
  z.object({ ...action, expect: expectationShape })

const operationShape = z.union([
  operation({ create: changeShape }),
  operation({ update: changeShape }),
  operation({ mark_unhealthy: z.string() }),
  operation({ suspend: z.literal(true) }),
  operation({ resume: z.literal(true) }),
  operation({ delete: z.literal(true) }),
])

const scenarioShape = z.strictObject({
  description: z.string(),
  cloud: z.string().default('demo'),
  template: z.string(),
  files: texts.default({}),
  environment: z.string().default(''),
  retained: z.array(z.string()).default([]),
  steps: z.array(z.union([z.strictObject({ tamper: tamperShape }), operationShape])),
})

export type Change = z.infer<typeof changeShape>
export type Tamper = z.infer<typeof tamperShape>
export type Expectation = z.infer<typeof expectationShape>
export type Operation = z.infer<typeof operationShape>
export type Scenario = z.infer<typeof scenarioShape> & { readonly name: string }

export function readScenarios(): Scenario[] {
  return globSync('**/*.yaml', { cwd: FOLDER })
    .toSorted()
    .map((file) => ({
      name: file.replace(/\.yaml$/, ''),
      ...scenarioShape.parse(load(readFileSync(join(FOLDER, file), 'utf8'))),
    }))
}
