import { checkExpiries } from '../../hot/constraints/expiry.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { UNKNOWN, type Value } from '../../hot/value/value.ts'
import { identityOf, type StackContext } from '../context/stack-context.ts'
import type { DesiredState } from '../model/desired-state.ts'
import { storeInput } from '../state/revision.ts'
import { validateStack } from '../validate/validate.ts'
import { parameterDigest } from './transitions.ts'

export type Compiled = ReturnType<typeof validateStack>

/** The user's input as it stands. */
export interface DesiredRevision {
  readonly source: StackInput
  readonly text: string
  readonly revision: string
  /** Differs whenever the user has asked for something else: the revision, and what to adopt. */
  readonly key: string
}

/** Names and validates inputs, doing each only once. */
export class Revisions {
  current: DesiredRevision | undefined
  readonly #context: StackContext
  #compiled: { readonly key: string; readonly result: Compiled } | undefined
  #verdict: { readonly key: string; readonly error: unknown } | undefined

  constructor(context: StackContext) {
    this.#context = context
  }

  take({ input, policy, adoptData: heritage, deleting }: DesiredState): void {
    if (!input || deleting) {
      this.current = undefined
      return
    }
    const { state } = this.#context
    const same = this.current?.source === input ? this.current : undefined
    const text = same?.text ?? storeInput(input)
    const revision = same?.revision ?? `r${state.digest(text).slice(0, 12)}`
    const stackId = heritage?.get('')?.id
    if (stackId !== undefined && state.record.serial === 0 && stackId !== state.record.stackId) {
      Object.assign(state.record, { stackId })
      this.rest()
    }
    const adopt = [...policy.adopt, ...(heritage ?? [])].map((entry) => JSON.stringify(entry)).toSorted()
    this.current = {
      source: input,
      text,
      revision,
      key: adopt.length > 0 ? `${revision}+${state.digest(adopt.join())}` : revision,
    }
  }

  /** Stores an input that came from URLs, applied or not, so that a restart need not fetch them again. */
  keepFetched({ fetchId: id }: DesiredState): void {
    const { state } = this.#context
    const { current } = this
    const { fetched } = state.record
    if (!current || (fetched?.id === id && (id === undefined || fetched?.revision === current.revision))) return
    if (id !== undefined) state.addRevision(current.revision, current.text)
    state.record.fetched = id === undefined ? undefined : { id, revision: current.revision }
    state.touchRecord()
  }

  /** Why the current input cannot be applied, as far as that can be told without the cloud. */
  fault(hasCloud: boolean): unknown {
    const { current } = this
    if (!current) return undefined
    const key = `${current.revision} ${hasCloud} ${this.#context.state.record.completedSerial}`
    if (this.#verdict?.key !== key) {
      try {
        this.#check(this.compile(current.revision, hasCloud && !this.#context.state.record.cloud), hasCloud)
        this.#verdict = { key, error: undefined }
      } catch (error) {
        this.#verdict = { key, error }
      }
    }
    return this.#verdict.error
  }

  /** Throws TemplateError. */
  compile(revision: string, beforeLogin = false): Compiled {
    const { state, catalogue, limits, signalUrl } = this.#context
    const key = JSON.stringify([revision, beforeLogin, state.record.cloud])
    if (this.#compiled?.key !== key) {
      const source = this.current?.revision === revision ? this.current.source : state.revision(revision)
      const identity = {
        ...identityOf(this.#context),
        ...(beforeLogin && ({ projectId: UNKNOWN, region: UNKNOWN } as const)),
      }
      const onHidden = (value: Value): void => state.secrets.noticeHidden(revision, value)
      const options = { onHidden, catalogue, limits, parametersFromManifest: true, signals: signalUrl !== undefined }
      this.#compiled = { key, result: validateStack(source, identity, options) }
    }
    return this.#compiled.result
  }

  /** An idle stack keeps no parsed templates in memory. */
  rest(): void {
    this.#compiled = undefined
  }

  #check({ stack, needsCloud, expiries }: Compiled, hasCloud: boolean): void {
    const { state, clock } = this.#context
    checkExpiries(expiries, clock.now())
    if (needsCloud && !hasCloud)
      throw TemplateError.at(undefined, 'the template uses the cloud, so spec.cloud must be set')
    const changed = state.record.immutable.filter(
      ([name, digest]) => stack.parameters.has(name) && parameterDigest(state, stack, name) !== digest,
    )
    if (changed.length === 0) return
    throw new TemplateError(
      changed.map(([name]) => ({ message: `parameter "${name}" is immutable, so its value cannot change` })),
    )
  }
}
