import { z } from 'zod'
import { CATEGORIES } from '../engine/model/failure.ts'
import { dictionary } from './dictionary.ts'

function text(description: string): z.ZodString {
  return z.string().describe(description)
}

function integer(description: string): z.ZodNumber {
  return z.number().meta({ description, type: 'integer', format: 'int64' })
}

function time(description: string): z.ZodString {
  return z.string().meta({ description, format: 'date-time' })
}

const path = text('The resource, by its names through nested stacks, such as web_group/14/server.')
const type = text("The resource's type.")
const resourceStatus = text("Heat's ACTION_STATUS, such as CREATE_COMPLETE.")

const condition = z.object({
  type: text('Ready, Reconciling, Stalled or Drifted.'),
  status: z.enum(['True', 'False', 'Unknown']).describe('Whether the condition holds.'),
  reason: text('Why, in one word.'),
  message: text('Why, for a person.'),
  observedGeneration: integer('The generation that the condition describes.'),
  lastTransitionTime: time('When its status last changed.'),
})

const resource = z.object({
  path,
  type,
  status: resourceStatus,
  reason: text('Why it failed, or what it is waiting for.').optional(),
  physicalId: text('Its id in the cloud.').optional(),
})

const event = z.object({
  time: time('When it happened.'),
  path: text('The resource. Absent for the stack itself.').optional(),
  status: resourceStatus,
  reason: text('What happened.').optional(),
})

const failure = z.object({
  path: path.optional(),
  type: type.optional(),
  category: text(`What to fix: ${CATEGORIES.join(', ')}.`),
  message: text("The cause, in the backend's words where there are any."),
  hint: text('What to do about it.').optional(),
  requestId: text("OpenStack's id of the request that failed.").optional(),
  source: z
    .object({ file: text('The file.'), line: integer('The line, from 1.'), column: integer('The column, from 1.') })
    .optional()
    .describe('Where the template says it.'),
  blockedBy: z
    .array(z.object({ type: text('The kind of object.'), id: text('Its id in the cloud.') }))
    .optional()
    .describe('Objects outside the stack that hold a delete back.'),
})

const change = z.object({
  path,
  type,
  action: text('Create, Update, Rebuild, Replace, Delete, Adopt or Move.'),
  from: text('For a move, the path that the resource leaves.').optional(),
  fromStack: text('The stack that it moves from, if that is another.').optional(),
  toStack: text('The stack that it moves to, if that is another.').optional(),
  moved: z
    .object({ from: text('Its path now.'), to: text('The path at which its like is created.') })
    .optional()
    .describe('For a delete, the entry of spec.moved that would keep the resource.'),
  properties: z.array(z.string()).optional().describe('The properties that change, or that force the replacement.'),
  conditional: z.boolean().optional().describe('It depends on a value that is not known until applied.'),
  irreversible: z.boolean().optional().describe('A rollback cannot undo it.'),
  early: z.boolean().optional().describe('The old object is deleted before the rest of the update has succeeded.'),
  physicalId: text('The id of the object that is there now, or that is adopted.').optional(),
  losesData: z
    .boolean()
    .optional()
    .describe("Data goes with it. A server's own disks are marked too, though they need no approval."),
  reason: text('Why it happens, and what is lost.').optional(),
})

const plan = z.object({
  id: text('The value for the approve annotation.'),
  changes: z
    .array(change)
    .describe('What applying it does: up to 500 changes, those that lose data first, and then other destructive ones.'),
})

const drift = z.object({
  path,
  kind: text('Missing, Changed, Unhealthy, Taken (by another stack) or Unreadable.'),
  reason: text('What is wrong, where the kind does not say it all.').optional(),
  properties: z.array(z.string()).optional().describe('The properties that differ.'),
  values: z
    .array(
      z.object({
        property: text('The property.'),
        wanted: text('What the template says: a string as it is, and any other value as JSON.'),
        actual: text('What the cloud has, in the same form.'),
      }),
    )
    .optional()
    .describe('The values of those properties, of up to 512 characters each, with secrets masked.'),
})

const answer = z.object({
  value: text("The annotation's value."),
  result: text('Accepted, Refused or Ignored.'),
  message: text('What was done, or why not.'),
})

const hook = z.object({ path, hook: text('The hook, such as pre-update.') })
const snapshot = z.object({ name: text('Its name.'), time: time('When it was taken.'), status: text('How it went.') })

export const statusSchema = z
  .object({
    observedGeneration: integer('The generation that this status describes; -1 before the first.').default(-1),
    revision: z
      .object({
        desired: text('The revision that the inputs give.').optional(),
        applied: text('The last revision that was completed.').optional(),
      })
      .optional()
      .describe('Opaque ids of inputs. Ready needs them equal.'),
    stackId: text('What templates read as OS::stack_id.').optional(),
    cloud: z
      .object({ authURL: text("Keystone's URL."), projectId: text('The project.'), region: text('The region.') })
      .optional()
      .describe('Where the resources live, pinned at the first login.'),
    stackStatus: text("Heat's ACTION_STATUS for the stack, such as UPDATE_FAILED.").optional(),
    stackStatusReason: text('Why the stack has that status.').optional(),
    progress: text('Resources that are done, out of all, such as 11/12.').optional(),
    conditions: z
      .array(condition)
      .optional()
      .meta({
        description: 'Ready, Reconciling and Stalled by the rules of kstatus, and Drifted.',
        'x-kubernetes-list-type': 'map',
        'x-kubernetes-list-map-keys': ['type'],
      }),
    outputs: dictionary(z.unknown()).optional().meta({
      description:
        'The last good values of the outputs, with secrets masked. Up to 1,000 and 128 KiB; outputsTo has them all.',
      'x-kubernetes-map-type': 'atomic',
    }),
    outputErrors: dictionary(z.string()).optional().meta({
      description: 'Why an output could not be computed or published. Up to 100.',
      'x-kubernetes-map-type': 'atomic',
    }),
    resources: z.array(resource).optional().describe('Up to 200 resources, nested ones too, failed and busy first.'),
    events: z.array(event).optional().describe('The newest 50 events, oldest first.'),
    failure: failure.optional().describe('The root cause: the first thing that failed. It outlives a rollback.'),
    plan: plan.optional().describe('What would be done, for dryRun and requireApproval.'),
    drift: z.array(drift).optional().describe('Up to 200 resources that differ from the template.'),
    requests: z.record(z.string(), answer).optional().describe('The answer to the last value of each annotation.'),
    hooks: z.array(hook).optional().describe('Up to 200 hooks that wait for the clear-hook annotation.'),
    snapshots: z.array(snapshot).optional().describe("The stack's snapshots, up to 100."),
    omitted: z
      .record(z.string(), integer('A number of items.'))
      .optional()
      .describe('How many items each list left out. Lists are also bounded in bytes, so that the status always fits.'),
  })
  .describe('What the operator last saw and did.')

export type Status = z.output<typeof statusSchema>
export type Condition = z.output<typeof condition>
