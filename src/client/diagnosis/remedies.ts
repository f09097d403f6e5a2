import { UNSEEN } from '../cluster/phase.ts'
import { listObjects } from '../text/list-objects.ts'
import { kubectl, shellWord } from '../text/shell.ts'
import { describeTemplateSource } from '../text/template-source.ts'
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
const recoveryRequest = ({ command, name, details }: RuleContext, request: 'claim' | 'start-over'): string =>
  command('annotate', '--overwrite', 'heatstack', name, `heatstack.dev/${request}=${details.metadata.uid}`)
const lossCost = ({ dataLoss }: RuleContext): string | undefined =>
  dataLoss.length > 0 ? `the plan destroys the data of ${listObjects(dataLoss)}` : undefined

/** A change of the spec: a command, or for a stack that a tool manages, the commit to make. */
function editSpec({ managedBy, name }: RuleContext, advice: string, change: string, command: string): Remedy {
  if (managedBy === undefined) return remedy(advice, command)
  return remedy(`${advice} Since ${managedBy} manages ${name}, do it in a commit: ${change}.`)
}

function patchSpec(context: RuleContext, advice: string, spec: object): Remedy {
  const patch = JSON.stringify({ spec })
  const command = context.command('patch', 'heatstack', context.name, '--type=merge', '-p', patch)
  return editSpec(context, advice, `put ${patch} in its manifest`, command)
}

function editManifest(context: RuleContext, advice: string): Remedy {
  return editSpec(context, advice, 'change its manifest', context.command('edit', 'heatstack', context.name))
}

const checkOperator: Rule = ({ details }) => [
  remedy(
    `Check that the operator runs, and that its --namespace and --selector cover namespace ${details.metadata.namespace}.`,
    'kubectl get pods -A -l app.kubernetes.io/name=heatstack-operator',
  ),
]

/** The openstack client's names for the objects that can block a delete. */
const OPENSTACK_NOUNS = new Map(
  ['port', 'server', 'router', 'subnet', 'network', 'volume', 'security group', 'floating ip', 'volume snapshot'].map(
    (noun) => [noun.replace('volume s', 's').replaceAll(' ', ''), noun.split(' ')],
  ),
)

const BY_STATE: Readonly<Record<string, Rule>> = {
  [UNSEEN.reason]: checkOperator,
  Paused: (context) => [patchSpec(context, 'Let it go on.', { paused: false })],
  DryRun: (context) => [
    {
      ...patchSpec(context, 'End the dry run.', { dryRun: false }),
      cost: lossCost(context) ?? 'status.plan is applied, with whatever it deletes',
    },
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
  DependencyCycle: (context) => [
    editManifest(context, 'Take one reference of the cycle out of spec.dependsOn or spec.parametersFrom.'),
  ],
  OutputConflict: (context) => [editManifest(context, 'Name another object in spec.outputsTo.')],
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
  Credentials: (context) => {
    const { cloud } = context.details.spec
    if (!cloud) return [remedy('Name a Secret with credentials in spec.cloud.')]
    return [
      remedy(
        'Correct the credentials. The stack then goes on by itself.',
        context.command('edit', 'secret', cloud.secretRef.name),
      ),
      // A wrong cloud's name is found before the login, and a wrong region only after it.
      (context.state === 'Invalid' || cloud.region !== undefined) &&
        editManifest(context, 'Or choose another Secret, cloud or region in spec.cloud.'),
    ]
  },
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
    editSpec(
      context,
      'Or give it longer.',
      'raise spec.timeout',
      context.command('heat', 'update', context.name, '--existing', '--timeout', '180', '--wait'),
    ),
  ],
  Cancelled: (context) => [remedy('Go on from where it stopped.', retry(context))],
  InUse: (context) => [...blockers(context), remedy('Go on once nothing uses it.', retry(context))],
  Internal: (context) => [remedy('Try again. If it repeats, report it with the log of the operator.', retry(context))],
}

function updateTemplate(context: RuleContext, advice: string): Remedy {
  const { command, name, details, cause, managedBy } = context
  const { path = 'TEMPLATE', inline } = details.spec.template
  const place = cause?.source ? `${cause.source.file}:${cause.source.line}` : describeTemplateSource(details.spec)
  const change = `change ${place}, or the parameters that it reads`
  // `update -t` would put a copy in the place of the reference, and the source would no longer count.
  if (inline === undefined && managedBy === undefined) return remedy(`${advice} In the stack's sources, ${change}.`)
  return editSpec(context, advice, change, command('heat', 'update', name, '--existing', '-t', path, '--wait'))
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
  remedy('Compare it with the cloud again.', context.command('heat', 'check', context.name)),
  {
    ...patchSpec(context, 'Have the operator put it back.', { drift: { mode: 'Correct' } }),
    cost: 'changes that were made by hand are overwritten',
  },
]

/** `mark-healthy` needs an object. A nested stack or a wait has nothing that could be fixed by hand. */
const acceptFixed: Rule = (context) => {
  const { command, name, cause, details, state } = context
  const failed = details.resources.find(({ path, status }) => path === cause?.path && status.endsWith('_FAILED'))
  const isObject = (details.state?.resource(failed?.path ?? '')?.kind ?? 'object') === 'object'
  if (!failed?.physicalId || !isObject || cause?.fault === 'guest') return []
  if (state !== 'Failed' || details.metadata.deletionTimestamp) return []
  return [
    remedy(
      `If you have fixed ${failed.path} in the cloud by hand, accept it as it is (mark-healthy), and go on.`,
      command('heat', 'resource', 'mark', 'unhealthy', '--reset', name, failed.path),
      retry(context),
    ),
  ]
}

const lastResorts: Rule = (context) => {
  const { command, name, cause, details, state } = context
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
      context.managedBy === undefined
        ? 'Delete the stack.'
        : `Delete the stack. Remove its manifest too, or ${context.managedBy} creates it again.`,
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
  const needsOperator = findings.noOperator !== undefined && findings.state !== UNSEEN.reason
  const rules = [needsOperator ? checkOperator : undefined, ruleFor(context), acceptFixed, lastResorts]
  const all = rules.flatMap((rule) => rule?.(context) ?? []).flatMap((each) => (each ? [each] : []))
  return all.toSorted((a, b) => Number(a.cost !== undefined) - Number(b.cost !== undefined))
}
