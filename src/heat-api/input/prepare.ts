import { policyOf } from '../../api/heat-stack.ts'
import { specSchema } from '../../api/spec.ts'
import { type DryRunChange, dryRunChange, dryRunChecks, type PlannedStack } from '../../engine/index.ts'
import type { CloudAccess } from '../../engine/model/desired-state.ts'
import { type Dict, stringAt } from '../../hot/value/value.ts'
import type { Cloud } from '../../resources/cloud/cloud.ts'
import { readCredentials } from '../../sources/credentials.ts'
import { type Caller, isAdmin } from '../identity/caller.ts'
import { badRequest, forbidden, invalidStack } from '../protocol/errors.ts'
import { taskDeadline, type WorkerContext } from '../reading/context.ts'
import type { OpenedStack } from '../reading/opened-stack.ts'
import { isForAdmins } from '../reference/availability.ts'
import { checkTextSize, type RequestInput } from '../stacks/input-secrets.ts'
import { heatStackName, STACK_NAME, UUID } from '../stacks/names.ts'
import type { LiveStack } from '../stacks/summary.ts'
import { type Adoption, adoptionOf, withAdoptedInput } from './adoption.ts'
import { parseObject, parseRequestBody, type RequestBody } from './request-body.ts'
import { type ReadInput, readRequestInput } from './request-input.ts'

/** The members of a scaling group are known only once those of the group around it are. */
const ADOPTION_ROUNDS = 5

/** A request with a stack's input, as it is sent to a worker. */
export interface InputRequest {
  readonly caller: Caller
  readonly namespace: string
  readonly body: string
  /** For an update. */
  readonly stack?: LiveStack
  readonly isPatch?: boolean
}

/** A request that has passed every check, as the serving thread stores it. */
export interface PreparedInput extends Pick<RequestBody, 'tags' | 'timeout_mins' | 'disable_rollback' | 'converge'> {
  readonly name: string
  readonly description: string
  readonly input: RequestInput
  /** The id that an adopted stack had. */
  readonly formerId?: string
}

/** One request's input on its way through the engine's checks. */
export class Submission {
  readonly body: RequestBody
  readonly name: string
  readonly #context: WorkerContext
  readonly #request: InputRequest
  readonly #opened: OpenedStack | undefined
  readonly #adoptData: Dict | undefined
  readonly #signal = taskDeadline()
  #access: Promise<CloudAccess<Cloud> | undefined> | undefined
  #read: Promise<ReadInput> | undefined

  /** Throws ApiError. */
  constructor(context: WorkerContext, request: InputRequest, opened: OpenedStack | undefined) {
    const body = parseRequestBody(request.body)
    const { stack } = request
    this.#context = context
    this.#request = request
    this.#opened = opened
    this.#adoptData =
      stack || body.adopt_stack_data === undefined ? undefined : parseObject(body.adopt_stack_data, 'The adopt data')
    this.body = this.#adoptData ? withAdoptedInput(body, this.#adoptData) : body
    this.name = stack?.name ?? body.stack_name ?? ''
  }

  read(): Promise<ReadInput> {
    return (this.#read ??= this.#readInput())
  }

  /** Everything that the operator would check before it begins, with the caller's view of the cloud. */
  async prepare(): Promise<PreparedInput> {
    const { stored } = await this.read()
    const validated = await dryRunChecks(await this.#options())
    const restricted = validated.objectTypes.find(({ type }) => isForAdmins(type))
    // An administrator who crosses projects leaves the stack the credential that it has.
    if (restricted && !isAdmin(this.#request.caller))
      throw forbidden(`You are not authorized to use ${restricted.type}.`)
    const { tags, timeout_mins, disable_rollback, converge } = this.body
    const formerId = this.#adoptData && stringAt(this.#adoptData, 'id')
    return {
      name: this.name,
      description: validated.stack.description ?? '',
      input: { ...stored, adopt: this.#adoptData && (await this.#adoption(this.#adoptData)) },
      formerId: UUID.test(formerId ?? '') ? formerId : undefined,
      tags,
      timeout_mins,
      disable_rollback,
      converge,
    }
  }

  async plan(adoption?: Adoption): Promise<{ stack: PlannedStack; changes: readonly DryRunChange[] }> {
    const { stack, changes } = await dryRunChange({
      ...(await this.#options(adoption)),
      isNew: !this.#opened,
      withResources: true,
    })
    if (!stack) throw new Error('the plan of an input has no stack')
    return { stack, changes }
  }

  async #adoption(data: Dict): Promise<RequestInput['adopt']> {
    let adoption = adoptionOf((await this.plan()).stack, data)
    for (
      let round = 0, known = -1;
      round < ADOPTION_ROUNDS && known !== adoption.values.size + adoption.ids.size;
      round++
    ) {
      known = adoption.values.size + adoption.ids.size
      adoption = adoptionOf((await this.plan(adoption)).stack, data)
    }
    if (adoption.missing.length > 0)
      throw invalidStack(`The adopt data has no entry with an id for ${adoption.missing.slice(0, 10).join(', ')}.`)
    const values = JSON.stringify(Object.fromEntries(adoption.values))
    checkTextSize("The adopt data's values", values)
    return { ids: adoption.ids, values }
  }

  async #readInput(): Promise<ReadInput> {
    const { namespace, isPatch, caller } = this.#request
    const signal = this.#signal
    const existing = isPatch ? await this.#opened?.input() : undefined
    const connect = (): ReturnType<CloudAccess<Cloud>['connect']> => this.#context.accessOf(caller).connect(signal)
    return readRequestInput({ context: this.#context, namespace, body: this.body, existing, connect, signal })
  }

  /** In another project, the names in a template mean what they do to the stack's own credential. */
  #cloud(): Promise<CloudAccess<Cloud> | undefined> {
    const { caller, stack, namespace } = this.#request
    const context = this.#context
    if (!stack || stack.projectId === caller.projectId) return Promise.resolve(context.accessOf(caller))
    return (this.#access ??= readCredentials(
      context.reader(namespace),
      context.clouds,
      specSchema.parse(stack.object.spec),
      `${namespace}/`,
    ))
  }

  async #options(adoption?: Adoption): Promise<Parameters<typeof dryRunChecks<Cloud>>[0]> {
    const { name: stackName } = this
    const { stack, namespace } = this.#request
    if (!stack && stackName === '') throw badRequest('No stack name specified')
    if (!stack && !STACK_NAME.test(stackName)) {
      throw invalidStack(
        "Invalid stack name: it must start with a letter, and may have up to 255 letters, digits and the characters '_-.'.",
      )
    }
    const spec = specSchema.parse({ template: { inline: '' }, requireApproval: 'Never', stackName, stackId: stack?.id })
    const policy = { ...policyOf(spec), adopt: adoption?.ids ?? new Map<string, string>() }
    return {
      ...this.#context.engine,
      name: stack?.metadata.name ?? heatStackName(stackName),
      namespace,
      documents: this.#opened?.documents ?? new Map(),
      desired: { input: (await this.read()).input, policy, cloud: await this.#cloud(), adoptData: adoption?.values },
      signal: this.#signal,
    }
  }
}
