import { listObjects } from '../../cli/terminal/plan.ts'
import { kubectl, shellWord } from '../text/shell.ts'
import type { Diagnosis, Evidence } from './diagnose.ts'

export interface Remedy {
  readonly advice: string
  readonly commands: readonly string[]
  /** Set if it is dangerous. */
  readonly cost?: string
}

type Findings = Omit<Diagnosis, 'waysOut' | 'leftOut'>

interface Case extends Findings, Evidence {
  readonly name: string
  /** A kubectl command for this cluster and namespace. */
  readonly k: (...words: readonly string[]) => string
}

type Rule = (facts: Case) => readonly (Remedy | false | undefined)[]

const way = (advice: string, ...commands: string[]): Remedy => ({ advice, commands })
const risky = (cost: string, advice: string, ...commands: string[]): Remedy => ({ advice, commands, cost })
const openstack = (...words: string[]): string => ['openstack', ...words].map(shellWord).join(' ')
const retry = ({ k, name }: Case): string => k('heat', 'retry', name, '--wait')
const patchSpec = ({ k, name }: Case, spec: object): string =>
  k('patch', 'heatstack', name, '--type=merge', '-p', JSON.stringify({ spec }))
const choose = ({ k, name, picture }: Case, request: 'claim' | 'start-over'): string =>
  k('annotate', '--overwrite', 'heatstack', name, `heatstack.dev/${request}=${picture.metadata.uid}`)
const lossCost = ({ dataLoss }: Case): string | undefined =>
  dataLoss.length > 0 ? `the plan destroys the data of ${listObjects(dataLoss)}` : undefined

/** The openstack client's names for the objects that can block a delete. */
const NOUNS = new Map(
  ['port', 'server', 'router', 'subnet', 'network', 'volume', 'security group', 'floating ip', 'volume snapshot'].map(
    (noun) => [noun.replace('volume s', 's').replaceAll(' ', ''), noun.split(' ')],
  ),
)

const BY_STATE: Readonly<Record<string, Rule>> = {
  Unseen: ({ picture }) => [
    way(
      `Check that the operator runs, and that its --namespace and --selector cover namespace ${picture.metadata.namespace}.`,
      'kubectl get pods -A -l app.kubernetes.io/name=heatstack-operator',
    ),
  ],
  Paused: (facts) => [way('Let it go on.', patchSpec(facts, { paused: false }))],
  DryRun: (facts) => [
    risky(
      lossCost(facts) ?? 'status.plan is applied, with whatever it deletes',
      'End the dry run.',
      patchSpec(facts, { dryRun: false }),
    ),
  ],
  AwaitingApproval: (facts) => {
    const { k, name, picture } = facts
    const approve = way('Read the plan. This asks before it approves.', k('heat', 'approve', name))
    const cost = lossCost(facts)
    return [
      cost ? { ...approve, cost } : approve,
      picture.metadata.deletionTimestamp
        ? way('Keep the resources and the state, and let the HeatStack go.', k('heat', 'abandon', name))
        : way('Drop the change, or take it back where it was made.', k('heat', 'cancel', name)),
    ]
  },
  AwaitingHook: ({ k, name, picture }) => [
    way(
      'Let the resources pass.',
      k('heat', 'hook', 'clear', name, ...new Set(picture.status.hooks?.slice(0, 10).map(({ path }) => path))),
    ),
  ],
  SourceNotReady: () => [way('Create or correct the object that is named above. The stack then goes on by itself.')],
  DependencyNotReady: ({ k }) => [way('Look at the other stack that is named above.', k('heat', 'list'))],
  DependencyCycle: ({ k, name }) => [
    way('Take one reference of the cycle out of spec.dependsOn or spec.parametersFrom.', k('edit', 'heatstack', name)),
  ],
  OutputConflict: ({ k, name }) => [way('Name another object in spec.outputsTo.', k('edit', 'heatstack', name))],
  StateRestored: (facts) => [
    risky(
      'if the original stack still runs, it loses its objects to this one',
      'Take charge of the restored state.',
      choose(facts, 'claim'),
    ),
  ],
  StateLost: (facts) => {
    const { k, name, summary } = facts
    const restore = way('Restore the state Secrets from a backup.')
    if (!summary.includes('heatstack.dev/start-over')) {
      const list = k('heat', 'resource', 'list', name, '--nested-depth', 'MAX')
      return [restore, way('Or save the ids, for spec.adopt of a new stack.', list)]
    }
    return [
      restore,
      risky(
        'generated values and signal URLs are made anew, and a stack of this name in another cluster loses the objects',
        'Take back the objects that are named above.',
        choose(facts, 'claim'),
      ),
      risky('everything is built a second time, and the old objects stay', 'Build anew.', choose(facts, 'start-over')),
    ]
  },
}

const BY_CATEGORY: Readonly<Record<string, Rule>> = {
  Template: (facts) => [change(facts, 'Correct the template or its parameters, and give it to the stack.')],
  Credentials: ({ k, picture: { spec } }) => [
    spec.cloud
      ? way(
          'Correct the credentials. The stack then goes on by itself.',
          k('edit', 'secret', spec.cloud.secretRef.name),
        )
      : way('Name a Secret with credentials in spec.cloud.'),
  ],
  Transport: (facts) => [
    way(
      'Check that the endpoint is up, and that the operator can reach it.',
      ...(facts.state === 'ProgressingWithRetry' ? [] : [retry(facts)]),
    ),
    facts.picture.spec.cloud &&
      way('If the address is wrong, correct it.', facts.k('edit', 'secret', facts.picture.spec.cloud.secretRef.name)),
  ],
  Quota: (facts) => [
    way('Free some of the quota, or have it raised. Then go on.', openstack('quota', 'show'), retry(facts)),
    change(facts, 'Or ask for less.'),
  ],
  Capacity: (facts) => [
    change(facts, 'Ask for something that the cloud has room for: another flavor, zone, size or pool.'),
    way('Or try again once it has room.', retry(facts)),
  ],
  Rejected: (facts) => [
    change(facts, 'Correct what the message names.'),
    way('Or remove the cause in the cloud, and go on.', retry(facts)),
  ],
  Timeout: (facts) => [
    way('Go on from where it stopped.', retry(facts)),
    way('Or give it longer.', facts.k('heat', 'update', facts.name, '--existing', '--timeout', '180', '--wait')),
  ],
  Cancelled: (facts) => [way('Go on from where it stopped.', retry(facts))],
  InUse: (facts) => [...blockers(facts), way('Go on once nothing uses it.', retry(facts))],
  Internal: (facts) => [way('Try again. If it repeats, report it with the log of the operator.', retry(facts))],
}

function change({ k, name, picture }: Case, advice: string): Remedy {
  const { path = 'TEMPLATE' } = picture.spec.template
  return way(advice, k('heat', 'update', name, '--existing', '-t', path, '--wait'))
}

function blockers({ cause }: Case): Remedy[] {
  const known = (cause?.blockedBy ?? []).slice(0, 5).flatMap(({ type, id }) => {
    const noun = NOUNS.get(type.replaceAll(/[_ -]/g, '').toLowerCase())
    return noun ? [(verb: string): string => openstack(...noun, verb, id)] : []
  })
  if (known.length === 0) return []
  return [
    way('Find out whose it is, and ask them to remove it.', ...known.map((command) => command('show'))),
    risky(
      "it is not this stack's, so whoever uses it loses it",
      'Delete what is in the way.',
      ...known.map((command) => command('delete')),
    ),
  ]
}

const guest: Rule = (facts) => {
  const { k, name, cause, picture, blueprint } = facts
  const path = cause?.path ?? ''
  const servers = picture.resources
    .filter(({ type, physicalId }) => type === 'OS::Nova::Server' && physicalId)
    .slice(0, 3)
  const before = blueprint?.resources.find((each) => each.path === path)?.requires ?? []
  const handle = picture.resources.find((row) => before.includes(row.path) && row.type.endsWith('WaitConditionHandle'))
  return [
    servers.length > 0 &&
      way(
        "Read the guests' consoles: did the script run, and reach the signal URL?",
        ...servers.map(({ physicalId = '' }) => openstack('console', 'log', 'show', physicalId)),
      ),
    way('Once the guest can signal, wait for it again.', retry(facts)),
    handle &&
      risky(
        'the stack goes on although the guest has not said that it is ready',
        "Signal in the guest's place.",
        k('heat', 'resource', 'signal', name, handle.path),
        retry(facts),
      ),
  ]
}

const whileWorking: Rule = ({ k, name, picture }) => [
  way('Watch it go on.', k('heat', 'event', 'list', name, '--follow')),
  !picture.metadata.deletionTimestamp && way('Or stop it. What is made so far stays.', k('heat', 'cancel', name)),
]

const drifted: Rule = (facts) => [
  way('See what differs.', facts.k('heat', 'check', facts.name)),
  risky(
    'changes that were made by hand are overwritten',
    'Have the operator put it back.',
    patchSpec(facts, { drift: { mode: 'Correct' } }),
  ),
]

const lastResorts: Rule = ({ k, name, cause, picture, state }) => {
  const { metadata, status, resources } = picture
  if (metadata.deletionTimestamp) {
    const cost = 'what cannot be deleted stays in the cloud, owned by no stack'
    return [
      cause && risky(cost, 'Delete what can be deleted, and let go.', k('heat', 'delete', name, '--force', '--wait')),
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
      risky(
        'the object is deleted, with the data on it',
        `Replace ${failed.path}.`,
        k('heat', 'resource', 'mark', 'unhealthy', name, failed.path, '--wait'),
      ),
    /^(CREATE|UPDATE|RESTORE)/.test(status.stackStatus) &&
      risky(undone, 'Roll back.', k('heat', 'rollback', name, '--wait')),
    risky(
      'every resource of the stack is deleted, with its data',
      'Delete the stack.',
      k('heat', 'delete', name, '--wait'),
    ),
  ]
}

function ruleFor({ state, cause, drifted: drift, picture }: Case): Rule | undefined {
  if (Object.hasOwn(BY_STATE, state)) return BY_STATE[state]
  // A failed deletion is tried again and again, with its cause still standing.
  if (state === 'Progressing' && !(cause && picture.metadata.deletionTimestamp)) return whileWorking
  if (cause?.fault === 'guest') return guest
  // A deletion reads no template, so a new one is of no help.
  if (picture.metadata.deletionTimestamp && cause?.category === 'Rejected') return BY_CATEGORY.InUse
  if (cause) return Object.hasOwn(BY_CATEGORY, cause.category) ? BY_CATEGORY[cause.category] : BY_CATEGORY.Rejected
  if (state === 'RolledBack')
    return (facts) => [way('It holds at the older revision. To apply the spec again:', retry(facts))]
  if (state === 'Cancelled') return BY_CATEGORY.Cancelled
  return drift.length > 0 ? drifted : undefined
}

/** From the safe to the last resort. */
export function remedies(findings: Findings, evidence: Evidence): Remedy[] {
  const k = (...words: readonly string[]): string => kubectl(evidence.target, ...words)
  const facts: Case = { ...findings, ...evidence, name: evidence.picture.metadata.name, k }
  const all = [...(ruleFor(facts)?.(facts) ?? []), ...lastResorts(facts)].flatMap((each) => (each ? [each] : []))
  return all.toSorted((a, b) => Number(a.cost !== undefined) - Number(b.cost !== undefined))
}
