import { listObjects } from '../text/list-objects.ts'
import { kubectl, shellWord } from '../text/shell.ts'
import type { Diagnosis, DiagnosisSources, Remedy } from './diagnosis.ts'

type Findings = Omit<Diagnosis, 'waysOut' | 'leftOut'>

interface RuleContext extends Findings, DiagnosisSources {
  readonly name: string
  /** A kubectl command for this cluster and namespace. */
  readonly command: (...words: readonly string[]) => string
}

type Rule = (context: RuleContext) => readonly (Remedy | false | undefined)[]

const remedy = (advice: string, ...commands: string[]): Remedy => ({ advice, commands })
const dangerous = (cost: string, advice: string, ...commands: string[]): Remedy => ({ advice, commands, cost })
const openstack = (...words: string[]): string => ['openstack', ...words].map(shellWord).join(' ')
const retry = ({ command, name }: RuleContext): string => command('heat', 'retry', name, '--wait')
const patchSpec = ({ command, name }: RuleContext, spec: object): string =>
  command('patch', 'heatstack', name, '--type=merge', '-p', JSON.stringify({ spec }))
const recoveryRequest = ({ command, name, details }: RuleContext, request: 'claim' | 'start-over'): string =>
  command('annotate', '--overwrite', 'heatstack', name, `heatstack.dev/${request}=${details.metadata.uid}`)
const lossCost = ({ dataLoss }: RuleContext): string | undefined =>
  dataLoss.length > 0 ? `the plan destroys the data of ${listObjects(dataLoss)}` : undefined

/** The openstack client's names for the objects that can block a delete. */
const OPENSTACK_NOUNS = new Map(
  ['port', 'server', 'router', 'subnet', 'network', 'volume', 'security group', 'floating ip', 'volume snapshot'].map(
    (noun) => [noun.replace('volume s', 's').replaceAll(' ', ''), noun.split(' ')],
  ),
)

const BY_STATE: Readonly<Record<string, Rule>> = {
  Unseen: ({ details }) => [
    remedy(
      `Check that the operator runs, and that its --namespace and --selector cover namespace ${details.metadata.namespace}.`,
      'kubectl get pods -A -l app.kubernetes.io/name=heatstack-operator',
    ),
  ],
  Paused: (context) => [remedy('Let it go on.', patchSpec(context, { paused: false }))],
  DryRun: (context) => [
    dangerous(
      lossCost(context) ?? 'status.plan is applied, with whatever it deletes',
      'End the dry run.',
      patchSpec(context, { dryRun: false }),
    ),
  ],
  AwaitingApproval: (context) => {
    const { command, name, details } = context
    const approve = remedy('Read the plan. This asks before it approves.', command('heat', 'approve', name))
    const cost = lossCost(context)
    return [
      cost ? { ...approve, cost } : approve,
      details.metadata.deletionTimestamp
        ? remedy('Keep the resources and the state, and let the HeatStack go.', command('heat', 'abandon', name))
        : remedy('Drop the change, or take it back where it was made.', command('heat', 'cancel', name)),
    ]
  },
  AwaitingHook: ({ command, name, details }) => [
    remedy(
      'Let the resources pass.',
      command('heat', 'hook', 'clear', name, ...new Set(details.status.hooks?.slice(0, 10).map(({ path }) => path))),
    ),
  ],
  SourceNotReady: () => [remedy('Create or correct the object that is named above. The stack then goes on by itself.')],
  DependencyNotReady: ({ command }) => [
    remedy('Look at the other stack that is named above.', command('heat', 'list')),
  ],
  DependencyCycle: ({ command, name }) => [
    remedy(
      'Take one reference of the cycle out of spec.dependsOn or spec.parametersFrom.',
      command('edit', 'heatstack', name),
    ),
  ],
  OutputConflict: ({ command, name }) => [
    remedy('Name another object in spec.outputsTo.', command('edit', 'heatstack', name)),
  ],
  StateRestored: (context) => [
    dangerous(
      'if the original stack still runs, it loses its objects to this one',
      'Take charge of the restored state.',
      recoveryRequest(context, 'claim'),
    ),
  ],
  StateLost: (context) => {
    const { command, name, summary } = context
    const restore = remedy('Restore the state Secrets from a backup.')
    if (!summary.includes('heatstack.dev/start-over')) {
      const list = command('heat', 'resource', 'list', name, '--nested-depth', 'MAX')
      return [restore, remedy('Or save the ids, for spec.adopt of a new stack.', list)]
    }
    return [
      restore,
      dangerous(
        'generated values and signal URLs are made anew, and a stack of this name in another cluster loses the objects',
        'Take back the objects that are named above.',
        recoveryRequest(context, 'claim'),
      ),
      dangerous(
        'everything is built a second time, and the old objects stay',
        'Build anew.',
        recoveryRequest(context, 'start-over'),
      ),
    ]
  },
}

const BY_CATEGORY: Readonly<Record<string, Rule>> = {
  Template: (context) => [updateTemplate(context, 'Correct the template or its parameters, and give it to the stack.')],
  Credentials: ({ command, details: { spec } }) => [
    spec.cloud
      ? remedy(
          'Correct the credentials. The stack then goes on by itself.',
          command('edit', 'secret', spec.cloud.secretRef.name),
        )
      : remedy('Name a Secret with credentials in spec.cloud.'),
  ],
  Transport: (context) => [
    remedy(
      'Check that the endpoint is up, and that the operator can reach it.',
      ...(context.state === 'ProgressingWithRetry' ? [] : [retry(context)]),
    ),
    context.details.spec.cloud &&
      remedy(
        'If the address is wrong, correct it.',
        context.command('edit', 'secret', context.details.spec.cloud.secretRef.name),
      ),
  ],
  Quota: (context) => [
    remedy('Free some of the quota, or have it raised. Then go on.', openstack('quota', 'show'), retry(context)),
    updateTemplate(context, 'Or ask for less.'),
  ],
  Capacity: (context) => [
    updateTemplate(context, 'Ask for something that the cloud has room for: another flavor, zone, size or pool.'),
    remedy('Or try again once it has room.', retry(context)),
  ],
  Rejected: (context) => [
    updateTemplate(context, 'Correct what the message names.'),
    remedy('Or remove the cause in the cloud, and go on.', retry(context)),
  ],
  Timeout: (context) => [
    remedy('Go on from where it stopped.', retry(context)),
    remedy(
      'Or give it longer.',
      context.command('heat', 'update', context.name, '--existing', '--timeout', '180', '--wait'),
    ),
  ],
  Cancelled: (context) => [remedy('Go on from where it stopped.', retry(context))],
  InUse: (context) => [...blockers(context), remedy('Go on once nothing uses it.', retry(context))],
  Internal: (context) => [remedy('Try again. If it repeats, report it with the log of the operator.', retry(context))],
}

function updateTemplate({ command, name, details }: RuleContext, advice: string): Remedy {
  const { path = 'TEMPLATE' } = details.spec.template
  return remedy(advice, command('heat', 'update', name, '--existing', '-t', path, '--wait'))
}

function blockers({ cause }: RuleContext): Remedy[] {
  const known = (cause?.blockedBy ?? []).slice(0, 5).flatMap(({ type, id }) => {
    const noun = OPENSTACK_NOUNS.get(type.replaceAll(/[_ -]/g, '').toLowerCase())
    return noun ? [(verb: string): string => openstack(...noun, verb, id)] : []
  })
  if (known.length === 0) return []
  return [
    remedy('Find out whose it is, and ask them to remove it.', ...known.map((command) => command('show'))),
    dangerous(
      "it is not this stack's, so whoever uses it loses it",
      'Delete what is in the way.',
      ...known.map((command) => command('delete')),
    ),
  ]
}

const guestFailure: Rule = (context) => {
  const { command, name, cause, details, staticGraph } = context
  const path = cause?.path ?? ''
  const servers = details.resources
    .filter(({ type, physicalId }) => type === 'OS::Nova::Server' && physicalId)
    .slice(0, 3)
  const before = staticGraph?.resources.find((each) => each.path === path)?.requires ?? []
  const handle = details.resources.find((row) => before.includes(row.path) && row.type.endsWith('WaitConditionHandle'))
  return [
    servers.length > 0 &&
      remedy(
        "Read the guests' consoles: did the script run, and reach the signal URL?",
        ...servers.map(({ physicalId = '' }) => openstack('console', 'log', 'show', physicalId)),
      ),
    remedy('Once the guest can signal, wait for it again.', retry(context)),
    handle &&
      dangerous(
        'the stack goes on although the guest has not said that it is ready',
        "Signal in the guest's place.",
        command('heat', 'resource', 'signal', name, handle.path),
        retry(context),
      ),
  ]
}

const whileWorking: Rule = ({ command, name, details }) => [
  remedy('Watch it go on.', command('heat', 'event', 'list', name, '--follow')),
  !details.metadata.deletionTimestamp &&
    remedy('Or stop it. What is made so far stays.', command('heat', 'cancel', name)),
]

const drifted: Rule = (context) => [
  remedy('See what differs.', context.command('heat', 'check', context.name)),
  dangerous(
    'changes that were made by hand are overwritten',
    'Have the operator put it back.',
    patchSpec(context, { drift: { mode: 'Correct' } }),
  ),
]

const lastResorts: Rule = ({ command, name, cause, details, state }) => {
  const { metadata, status, resources } = details
  if (metadata.deletionTimestamp) {
    const cost = 'what cannot be deleted stays in the cloud, owned by no stack'
    return [
      cause &&
        dangerous(
          cost,
          'Delete what can be deleted, and let go.',
          command('heat', 'delete', name, '--force', '--wait'),
        ),
    ]
  }
  if (!['Failed', 'Cancelled'].includes(state) || !status.stackStatus?.endsWith('_FAILED')) return []
  const failed = resources.find(({ path, physicalId }) => path === cause?.path && physicalId !== undefined)
  const undone = status.revision?.applied
    ? 'what this operation has made is deleted'
    : 'it never completed, so all that it has made is deleted'
  return [
    failed &&
      status.stackStatus === 'UPDATE_FAILED' &&
      dangerous(
        'the object is deleted, with the data on it',
        `Replace ${failed.path}.`,
        command('heat', 'resource', 'mark', 'unhealthy', name, failed.path, '--wait'),
      ),
    /^(CREATE|UPDATE|RESTORE)/.test(status.stackStatus) &&
      dangerous(undone, 'Roll back.', command('heat', 'rollback', name, '--wait')),
    dangerous(
      'every resource of the stack is deleted, with its data',
      'Delete the stack.',
      command('heat', 'delete', name, '--wait'),
    ),
  ]
}

function ruleFor({ state, cause, drifted: drift, details }: RuleContext): Rule | undefined {
  if (Object.hasOwn(BY_STATE, state)) return BY_STATE[state]
  // A failed deletion is retried, so the stack is Progressing although it has a cause to remove.
  if (state === 'Progressing' && !(cause && details.metadata.deletionTimestamp)) return whileWorking
  if (cause?.fault === 'guest') return guestFailure
  // A deletion reads no template, so a new one is of no help.
  if (details.metadata.deletionTimestamp && cause?.category === 'Rejected') return BY_CATEGORY.InUse
  if (cause) return Object.hasOwn(BY_CATEGORY, cause.category) ? BY_CATEGORY[cause.category] : BY_CATEGORY.Rejected
  if (state === 'RolledBack')
    return (context) => [remedy('It holds at the older revision. To apply the spec again:', retry(context))]
  if (state === 'Cancelled') return BY_CATEGORY.Cancelled
  return drift.length > 0 ? drifted : undefined
}

/** Safe remedies come first, and dangerous ones last. */
export function remedies(findings: Findings, sources: DiagnosisSources): Remedy[] {
  const command = (...words: readonly string[]): string => kubectl(sources.kubectlFlags, ...words)
  const context: RuleContext = { ...findings, ...sources, name: sources.details.metadata.name, command }
  const all = [...(ruleFor(context)?.(context) ?? []), ...lastResorts(context)].flatMap((each) => (each ? [each] : []))
  return all.toSorted((a, b) => Number(a.cost !== undefined) - Number(b.cost !== undefined))
}
