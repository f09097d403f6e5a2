import { PROJECT_LABEL } from './heat-api-stack.ts'
import { ABANDONED_LABEL, GROUP, PLURAL, SET_ASIDE, STACK_ANNOTATION, STACK_FINALIZER } from './names.ts'

const POLICY_NAME = 'heatstack-secret-access'

/**
 * CEL charges 350,000 for a question to the authorizer, and allows 1,000,000 to an expression and 10,000,000 to a
 * policy. So each name gets an expression of its own, and the rest of the budget goes to telling the names apart.
 */
export const MOST_NAMES = 20
export const MOST_REFERENCES = 250

/** No object's name has a slash. */
const STACK_PREFIX = 'HeatStack/'
/** CEL cannot work out the names of a stack's state Secrets, which have a digest in them, so a subresource stands for them. */
const STATE_PREFIX = 'state/'

function single(spec: string, path: string): string {
  const steps = path.split('.')
  const present = steps.map((_, index) => `has(${spec}.${steps.slice(0, index + 1).join('.')})`)
  return `(${present.join(' && ')} ? [${spec}.${path}] : [])`
}

function each(collection: string, item: string, field: string, prefix = ''): string {
  const name = `${prefix && `'${prefix}' + `}${item}.${field}.name`
  const present = field.split('.').map((_, index, steps) => `has(${item}.${steps.slice(0, index + 1).join('.')})`)
  return `(has(${collection}) ? ${collection}.map(x, ${present.join(' && ')}, ${name}) : [])`
}

/** The Secrets that a spec names, and the stacks whose outputs or state it reads, since those may be secret. */
function references(spec: string): string {
  return [
    single(spec, 'cloud.secretRef.name'),
    single(spec, 'template.secretKeyRef.name'),
    single(spec, 'template.secretRef.name'),
    single(spec, 'adopt.valuesFrom.secretKeyRef.name'),
    single(spec, 'outputsTo.secret'),
    each(`${spec}.environments`, 'x', 'secretKeyRef'),
    each(`${spec}.files`, `${spec}.files[x]`, 'secretKeyRef'),
    each(`${spec}.environments`, 'x', 'secretRef'),
    each(`${spec}.files`, `${spec}.files[x]`, 'secretRef'),
    each(`${spec}.filesFrom`, 'x', 'secretRef'),
    each(`${spec}.filesFrom`, 'x', 'archive.secretRef'),
    each(`${spec}.parametersFrom`, 'x', 'secretKeyRef'),
    each(`${spec}.parametersFrom`, 'x', 'stackOutputRef', STACK_PREFIX),
    `(has(${spec}.moved) ? ${spec}.moved.map(x, has(x.stack), '${STATE_PREFIX}' + x.stack) : [])`,
  ].join(' +\n')
}

const SECRETS = "authorizer.group('').resource('secrets').namespace(request.namespace)"
const OUTPUTS = `authorizer.group('${GROUP}').resource('${PLURAL}').subresource('outputs').namespace(request.namespace)`
const STATE = `authorizer.group('${GROUP}').resource('${PLURAL}').subresource('state').namespace(request.namespace)`

function hasFinalizer(object: string, finalizer = STACK_FINALIZER): string {
  return `has(${object}.metadata.finalizers) && '${finalizer}' in ${object}.metadata.finalizers`
}

/** Without its finalizer a stack can be deleted and made again with another spec, which takes up the old state. */
const MATCH_CONDITIONS = [
  {
    name: 'changes-spec-or-strips-finalizer',
    expression: `oldObject == null || object.spec != oldObject.spec ||\n${hasFinalizer('oldObject')} &&\n!(${hasFinalizer('object')})`,
  },
  { name: 'may-not-get-every-secret', expression: `!${SECRETS}.check('get').allowed()` },
]

const RANKS = Array.from({ length: MOST_NAMES }, (_, rank) => rank)

/** What the old spec read is still in the state, where a new template or a rollback can reach it. */
const VARIABLES = [
  { name: 'now', expression: references('object.spec') },
  { name: 'before', expression: `oldObject == null ? [] :\n${references('oldObject.spec')}` },
  { name: 'countable', expression: `[variables.now, variables.before].all(x, size(x) <= ${MOST_REFERENCES})` },
  { name: 'left0', expression: 'variables.countable ? variables.now + variables.before : []' },
  ...RANKS.map((rank) => ({
    name: `left${rank + 1}`,
    expression: `variables.left${rank}.filter(x, x != variables.left${rank}[0])`,
  })),
]

function mayGet(rank: number): object {
  const left = `variables.left${rank}`
  const [isStack, stack] = [`x.startsWith('${STACK_PREFIX}')`, `x.substring(${STACK_PREFIX.length})`]
  const [isState, giver] = [`x.startsWith('${STATE_PREFIX}')`, `x.substring(${STATE_PREFIX.length})`]
  return {
    expression: [
      `size(${left}) == 0 || [${left}[0]].all(x, (${isStack}`,
      `? ${OUTPUTS}.name(${stack})`,
      `: ${isState} ? ${STATE}.name(${giver})`,
      `: ${SECRETS}.name(x)).check('get').allowed())`,
    ].join('\n'),
    messageExpression: [
      `size(${left}) == 0 ? '' : [${left}[0]].map(x, ${isStack}`,
      `? 'the stack reads outputs that may be secret, so you need "get" on ${PLURAL}/outputs "' + ${stack} + '"'`,
      `: ${isState} ? 'spec.moved reads the state of another stack, so you need "get" on every Secret or on ${PLURAL}/state "' + ${giver} + '"'`,
      `: 'the stack names Secret "' + x + '", which you may not get')[0]`,
    ].join('\n'),
    reason: 'Forbidden',
  }
}

const WITHIN_LIMITS = {
  expression: `variables.countable && size(variables.left${MOST_NAMES}) == 0`,
  message:
    `the stack names more than ${MOST_NAMES} Secrets and stacks, or refers to them more than ${MOST_REFERENCES} ` +
    'times, so you need "get" on every Secret in the namespace',
  reason: 'Forbidden',
}

function policy(name: string, operations: readonly string[], rules: object, binding: object = {}): object[] {
  const apiVersion = 'admissionregistration.k8s.io/v1'
  const metadata = { name }
  const writes = { apiGroups: [GROUP], apiVersions: ['*'], resources: [PLURAL], operations, scope: '*' }
  // The API server would fill these in, and Argo CD would then show the policy as OutOfSync.
  const defaults = { matchPolicy: 'Equivalent', namespaceSelector: {}, objectSelector: {} }
  const spec = { failurePolicy: 'Fail', matchConstraints: { ...defaults, resourceRules: [writes] }, ...rules }
  return [
    { apiVersion, kind: 'ValidatingAdmissionPolicy', metadata, spec },
    {
      apiVersion,
      kind: 'ValidatingAdmissionPolicyBinding',
      metadata,
      spec: { policyName: name, validationActions: ['Deny'], ...binding },
    },
  ]
}

/** Whoever changes a spec must be allowed to get every Secret that it names. */
function secretAccess(): object[] {
  const validations = [WITHIN_LIMITS, ...RANKS.map(mayGet)]
  return policy(POLICY_NAME, ['CREATE', 'UPDATE'], {
    matchConditions: MATCH_CONDITIONS,
    variables: VARIABLES,
    validations,
  })
}

/** A HeatStack takes up abandoned state of its name, with all the secrets in it. Each such Secret is a parameter. */
function abandonedStateAccess(): object[] {
  const stack = `params.metadata.annotations['${STACK_ANNOTATION}']`
  const isNamesake = `has(params.metadata.annotations) && '${STACK_ANNOTATION}' in params.metadata.annotations &&\n(${stack} == object.metadata.name ||\n${stack}.startsWith(object.metadata.name + '${SET_ASIDE}'))`
  const validation = {
    expression: `!(${isNamesake}) ||\n${SECRETS}.name(params.metadata.name).check('get').allowed()`,
    messageExpression: `'an abandoned stack has this name, and its state is in Secret "' + params.metadata.name + '", which you may not get'`,
    reason: 'Forbidden',
  }
  const rules = { paramKind: { apiVersion: 'v1', kind: 'Secret' }, validations: [validation] }
  const paramRef = { selector: { matchLabels: { [ABANDONED_LABEL]: 'true' } }, parameterNotFoundAction: 'Allow' }
  return policy('heatstack-abandoned-state', ['CREATE'], rules, { paramRef })
}

/** The garbage collector would otherwise remove the only sign of `--cascade=orphan` while the operator is away. */
function orphanFinalizer(): object[] {
  const validation = {
    expression: `!has(oldObject.metadata.deletionTimestamp) || !(${hasFinalizer('oldObject', 'orphan')}) ||\n${hasFinalizer('object', 'orphan')} ||\n!(${hasFinalizer('object')})`,
    message: 'the finalizer "orphan" stays until the operator has abandoned the stack',
  }
  return policy('heatstack-orphan-finalizer', ['UPDATE'], { validations: [validation] })
}

/**
 * Argo CD passes the whole object through Lua for an action, and patches whatever differs afterwards. Lua loses nulls,
 * and takes an empty map in a list for a list. The script cannot see that, so only the API server can refuse it.
 */
function argoCdActions(): object[] {
  const annotations = (object: string): string =>
    `has(${object}.metadata.annotations) ? ${object}.metadata.annotations : {}`
  const isChanged = 'variables.now[x] != (x in variables.before ? variables.before[x] : "")'
  // An approval has no token of its own. Unlike a sync or kubectl, an action names no field manager.
  const isApproval = `x == '${GROUP}/approve' && !has(request.options.fieldManager)`
  const hasToken = `x.startsWith('${GROUP}/') && variables.now[x].matches('(^|@)argocd-[0-9]+$')`
  const changesParameters =
    'has(oldObject.spec.parameters) &&\n(!has(object.spec.parameters) || object.spec.parameters != oldObject.spec.parameters)'
  return policy('heatstack-argocd-actions', ['UPDATE'], {
    matchConditions: [{ name: 'changes-parameters', expression: changesParameters }],
    variables: [
      { name: 'now', expression: annotations('object') },
      { name: 'before', expression: annotations('oldObject') },
    ],
    validations: [
      {
        expression: `!variables.now.exists(x, (${isApproval} ||\n${hasToken}) &&\n${isChanged})`,
        message:
          'this action would change spec.parameters, because Argo CD drops nulls and turns {} in a list into []. ' +
          'Use kubectl heat, or move such values to an environment file',
      },
    ],
  })
}

/** heatstack-api shows a labelled stack's hidden values and state to the users of its project. */
function heatApiLabel(): object[] {
  const label = (object: string): string =>
    `(has(${object}.metadata.labels) && '${PROJECT_LABEL}' in ${object}.metadata.labels ?\n${object}.metadata.labels['${PROJECT_LABEL}'] : '')`
  const setsLabel = `${label('object')} != '' &&\n(oldObject == null || ${label('oldObject')} !=\n${label('object')})`
  return policy('heatstack-api-label', ['CREATE', 'UPDATE'], {
    matchConditions: [{ name: 'sets-project-label', expression: setsLabel }],
    validations: [
      {
        expression: `${SECRETS}.check('get').allowed()`,
        message: `the label ${PROJECT_LABEL} lets Heat's API show the stack's secrets, so you need "get" on every Secret in the namespace`,
        reason: 'Forbidden',
      },
    ],
  })
}

/** Each with its binding. */
export function admissionPolicy(): object[] {
  return [...secretAccess(), ...abandonedStateAccess(), ...orphanFinalizer(), ...argoCdActions(), ...heatApiLabel()]
}
