import { z } from 'zod'
import { dictionary } from './dictionary.ts'
import { outputsTo } from './outputs-spec.ts'
import { duration, exactlyOne, keyRef, objectName, ref } from './schema-parts.ts'
import { folder, source } from './source-spec.ts'

const cloud = z.object({
  secretRef: ref('Secret').describe(
    'A Secret with the key clouds.yaml (and perhaps secure.yaml and cacert), or with the OS_* variables of an openrc file.',
  ),
  name: z.string().optional().describe('The entry in clouds.yaml. Optional when there is only one.'),
  region: z.string().optional().describe('The region, when the credentials name none or several.'),
})

const parameterSource = z
  .object({
    name: z.string().min(1).describe("The template's parameter."),
    secretKeyRef: keyRef('Secret').optional().describe('A key of a Secret. The value is masked.'),
    configMapKeyRef: keyRef('ConfigMap').optional().describe('A key of a ConfigMap.'),
    stackOutputRef: ref('HeatStack')
      .extend({ key: z.string().min(1).describe('The name of the output.') })
      .optional()
      .describe('An output of another HeatStack, read once that stack is Ready.'),
  })
  .meta(exactlyOne('secretKeyRef', 'configMapKeyRef', 'stackOutputRef'))

const drift = z.object({
  mode: z
    .enum(['Detect', 'Correct', 'Disabled'])
    .default('Detect')
    .describe(
      'Detect reports drift. Correct also recreates what is missing and updates in place; it never deletes, rebuilds or replaces, and never puts an empty object in the place of one that held data.',
    ),
  interval: duration('The time between comparisons.').default('10m'),
})

const adopt = z.object({
  resources: dictionary(z.string().min(1)).prefault({}).describe('Physical ids by resource path.'),
  valuesFrom: z
    .object({ secretKeyRef: keyRef('Secret').describe('A key of a Secret that holds them as YAML, by resource path.') })
    .optional()
    .describe("What the cloud cannot tell: generated values, the names of groups' members, and nested stacks' ids."),
})

const ignoreRule = z.object({
  path: z
    .string()
    .min(1)
    .max(1024)
    .describe("A resource's path. In each name of it, * stands for any characters, as in web/*/server."),
  properties: z.array(z.string().min(1).max(255)).min(1).max(256).describe('The names of the properties.'),
})

const move = z.object({
  stack: objectName(
    'Another HeatStack of the namespace, live or abandoned. Without from and to, all of it moves here.',
  ).optional(),
  from: z
    .string()
    .min(1)
    .max(1024)
    .optional()
    .describe('The path that a resource has. A nested stack or a group moves with all that is in it.'),
  to: z.string().min(1).max(1024).optional().describe('Its path in the new template.'),
})

export const specSchema = z
  .object({
    cloud: cloud.optional().describe('The OpenStack project. May be left out when the template touches no cloud.'),
    template: source.describe('The template, in HOT or CloudFormation format, as text.'),
    environments: z.array(source).max(256).optional().describe('Environment files, merged in order.'),
    files: dictionary(source)
      .optional()
      .meta({ description: 'Files for get_file and nested templates, by path.', maxProperties: 4096 }),
    filesFrom: z
      .array(folder)
      .max(256)
      .optional()
      .describe('Folders of files: ConfigMaps, Secrets, archives and Flux sources.'),
    parameters: dictionary(z.unknown()).optional().describe("Parameter values. They beat an environment's."),
    parametersFrom: z.array(parameterSource).max(1024).optional().describe('Parameter values read from other objects.'),
    dependsOn: z
      .array(ref('HeatStack'))
      .max(256)
      .optional()
      .describe('Stacks that must be Ready before this one changes, and that are deleted only after it.'),
    outputsTo: outputsTo.optional().describe('Where to publish the outputs: one key each, non-strings as JSON.'),
    timeout: duration('The limit for one operation. Time spent waiting for a person does not count.').default('60m'),
    rollbackOnFailure: z.boolean().default(false).describe('Return to the last good revision when an operation fails.'),
    retryInterval: duration(
      'Retry a failed stack this often. Unset, it waits for new input or a retry. It never undoes a cancel or a requested rollback.',
    ).optional(),
    dryRun: z
      .boolean()
      .default(false)
      .describe('Publish status.plan and change nothing. Deleting the HeatStack abandons its resources.'),
    requireApproval: z
      .enum(['Never', 'DataLoss', 'Destructive', 'Always'])
      .optional()
      .describe(
        'Which plans wait for the approve annotation. Unset, it is DataLoss: those that delete, replace or overwrite an object that holds data. Destructive ones delete, replace or rebuild anything.',
      ),
    drift: drift
      .default({ mode: 'Detect', interval: '10m' })
      .describe('How the stack is compared with the cloud between operations.'),
    deletionPolicy: z
      .enum(['Delete', 'Abandon'])
      .optional()
      .describe(
        "What deleting the HeatStack does to the cloud's resources. Abandon leaves them, and keeps the state. Unset, a stack that holds data is abandoned if a GitOps tool tracks it, waits for approval if it states a requireApproval other than Never, and is otherwise deleted.",
      ),
    stackName: z
      .string()
      .max(255)
      .regex(/^[A-Za-z0-9][A-Za-z0-9_.-]*$/)
      .optional()
      .describe(
        "OS::stack_name, and the start of default physical names. By default the HeatStack's name. It cannot change while the stack has resources.",
      ),
    stackId: z
      .string()
      .regex(/^[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}$/)
      .optional()
      .describe('OS::stack_id, a UUID. By default a random one. It cannot change once the stack has started.'),
    tags: z
      .array(
        z
          .string()
          .min(1)
          .max(80)
          .regex(/^[^,]*$/),
      )
      .max(100)
      .optional()
      .describe(
        "Heat's stack tags, each of up to 80 characters and without a comma. They are stored with the stack, and change nothing in the cloud.",
      ),
    replaceUnhealthy: z
      .enum(['Now', 'NextUpdate'])
      .optional()
      .describe(
        'When a resource that is marked unhealthy is replaced. Unset, it is Now. Heat waits for the next update.',
      ),
    placeholderServers: z
      .enum(['Fail', 'AwaitSignal'])
      .optional()
      .describe(
        'What a software deployment does if its server is a name that no server of the stack has. Unset, it is Fail. Heat waits for a signal through its API.',
      ),
    paused: z.boolean().default(false).describe('Start no operation, not even a delete.'),
    powerState: z
      .enum(['Running', 'Suspended'])
      .default('Running')
      .describe("Suspended suspends the stack's resources, and Running resumes them."),
    ignoreChanges: z
      .array(ignoreRule)
      .max(256)
      .optional()
      .describe('Properties that are set when a resource is created, and afterwards are neither updated nor drift.'),
    moved: z
      .array(move)
      .max(1024)
      .optional()
      .describe(
        'Resources that have a new path or come from another stack. They keep their objects, generated values and signal URLs. Each entry applies once.',
      ),
    adopt: adopt.optional().describe('Existing objects to take over instead of creating them.'),
  })
  .describe('The template to run, its inputs, and how to run it.')

export type Spec = z.output<typeof specSchema>
/** A spec as a user writes it, before defaults. */
export type SpecInput = z.input<typeof specSchema>
export type Source = z.output<typeof source>
export type ParameterSource = z.output<typeof parameterSource>
