import { checkExpiries } from '../../hot/constraints/expiry.ts'
import type { StackDefinition, StackInput } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { isKnown, reveal, UNKNOWN, type Value } from '../../hot/value/value.ts'
import { identityOf, type StackContext } from '../context/stack-context.ts'
import { storeInput } from '../format/revision.ts'
import type { Target } from '../machine/operation.ts'
import type { InputName } from '../machine/record-event.ts'
import { operationOf } from '../machine/stack-record.ts'
import type { DesiredState } from '../model/desired-state.ts'
import { formatMoveEntry, type MoveEntry } from '../model/moves.ts'
import { encode } from '../model/term-codec.ts'
import { checkMoveEntries } from '../moves/check-entries.ts'
import type { State } from '../state/state.ts'
import { checkIgnoreRules } from '../validate/check-ignore-rules.ts'
import { type Validated, validateStack } from '../validate/validate.ts'

/** The user's input as it stands. */
export interface DesiredRevision extends InputName {
  readonly source: StackInput
  readonly text: string
}

/** Names and validates inputs, doing each only once. */
export class Revisions {
  current: DesiredRevision | undefined
  readonly #context: StackContext
  #moved: readonly MoveEntry[] = []
  #stackName: string | undefined
  #stackId: string | undefined
  #compiled: { readonly key: string; readonly result: Validated } | undefined
  #checked: { readonly key: string; readonly error: unknown } | undefined

  constructor(context: StackContext) {
    this.#context = context
  }

  take({ input, policy, adoptData, deleting }: DesiredState): void {
    this.#context.ignoredChanges.rules = policy.ignoreChanges
    this.#moved = policy.moved
    if (!input || deleting) {
      this.current = undefined
      return
    }
    const { state } = this.#context
    const same = this.current?.source === input ? this.current : undefined
    const text = same?.text ?? storeInput(input)
    const revision = same?.revision ?? `r${state.digest(text).slice(0, 12)}`
    const stackId = policy.stackId ?? adoptData?.get('')?.id
    this.#stackId = policy.stackId
    if (stackId !== undefined && state.record.serial === 0 && stackId !== state.record.stackId) {
      state.dispatch({ kind: 'stack-id-adopted', stackId })
      this.release()
    }
    this.#takeName(policy.stackName)
    // These belong to no revision, and yet a change to them calls for an update.
    const entries = [
      ...policy.adopt,
      ...(adoptData ?? []),
      ...policy.ignoreChanges,
      ...policy.moved.map(formatMoveEntry),
      ...(policy.stackId === undefined ? [] : [{ stackId: policy.stackId }]),
      ...(policy.stackName === undefined ? [] : [{ stackName: policy.stackName }]),
    ]
      .map((entry) => JSON.stringify(entry))
      .toSorted()
    this.current = {
      source: input,
      text,
      revision,
      key: entries.length > 0 ? `${revision}+${state.digest(entries.join())}` : revision,
    }
  }

  /** Stores an input that came from URLs, applied or not, so that a restart need not fetch them again. */
  keepFetched({ fetchId: id }: DesiredState): void {
    const { state } = this.#context
    const { current } = this
    const { fetched } = state.record
    if (!current || (fetched?.id === id && (id === undefined || fetched?.revision === current.revision))) return
    if (id !== undefined) state.addRevision(current.revision, current.text)
    state.dispatch({
      kind: 'sources-fetched',
      fetched: id === undefined ? undefined : { id, revision: current.revision },
    })
  }

  /** Why the current input cannot be applied, as far as that can be told without the cloud. */
  errorOfInput(hasCloud: boolean): unknown {
    const { current } = this
    if (!current) return undefined
    const key = `${current.key} ${hasCloud} ${this.#context.state.record.completedSerial}`
    if (this.#checked?.key !== key) {
      try {
        this.#check(this.compile(current.revision, hasCloud && !this.#context.state.record.cloud), hasCloud)
        this.#checked = { key, error: undefined }
      } catch (error) {
        this.#checked = { key, error }
      }
    }
    return this.#checked.error
  }

  /** Throws TemplateError. */
  compile(revision: string, beforeLogin = false): Validated {
    const { state, catalogue, limits, signalUrl } = this.#context
    const key = JSON.stringify([
      revision,
      beforeLogin,
      state.record.cloud,
      state.record.stackId,
      state.record.stackName,
    ])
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

  /** Throws TemplateError. */
  compileTarget(target: Target): Validated | 'empty' {
    return target.kind === 'empty' ? 'empty' : this.compile(target.revision)
  }

  /** An idle stack keeps no parsed templates in memory. */
  release(): void {
    this.#compiled = undefined
  }

  /** Resources have the name in their properties and physical names, so another name could replace them all. */
  #takeName(stackName: string | undefined): void {
    const { state } = this.#context
    const { record } = state
    this.#stackName = stackName
    if (stackName === undefined || stackName === record.stackName || operationOf(record) || state.all().length > 0)
      return
    state.dispatch({ kind: 'identity-set', stackId: record.stackId, stackName })
    this.#checked = undefined
  }

  #check({ stack, needsCloud, expiries, typeTree }: Validated, hasCloud: boolean): void {
    const { state, clock, ignoredChanges } = this.#context
    checkMoveEntries(this.#moved, this.#context.name)
    const { stackName = this.#context.name } = state.record
    if ((this.#stackName ?? stackName) !== stackName)
      throw TemplateError.at(undefined, `spec.stackName must stay "${stackName}" while the stack has resources`)
    const { stackId } = state.record
    if ((this.#stackId ?? stackId) !== stackId) throw TemplateError.at(undefined, `spec.stackId must stay "${stackId}"`)
    checkExpiries(expiries, clock.now())
    if (typeTree) checkIgnoreRules(typeTree, ignoredChanges.rules)
    if (needsCloud && !hasCloud)
      throw TemplateError.at(undefined, 'the template uses the cloud, so spec.cloud must be set')
    const changed = state.record.immutable.filter(
      ([name, digest]) =>
        stack.parameters.has(name) &&
        isKnown(stack.parameters.get(name) ?? null) &&
        parameterDigest(state, stack, name) !== digest,
    )
    if (changed.length === 0) return
    throw new TemplateError(
      changed.map(([name]) => ({
        message: `parameter "${name}" is immutable, so its value cannot change`,
        fault: { kind: 'immutable-parameter', name },
      })),
    )
  }
}

export function parameterDigest(state: State, stack: StackDefinition, name: string): string {
  return state.digest(JSON.stringify(encode(reveal(stack.parameters.get(name) ?? null))))
}
