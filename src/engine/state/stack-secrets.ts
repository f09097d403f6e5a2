import type { StackInput } from '../../hot/core/definition.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { MASK, reveal, type Term, type TermDict, type Value } from '../../hot/value/value.ts'
import type { Outputs } from '../format/documents.ts'
import { SECRETS_DOCUMENT, StoredSecrets } from '../format/stored-secrets.ts'
import type { Instance } from '../machine/instance.ts'
import { revisionOf } from '../machine/operation.ts'
import { isConverged, operationOf, type StackRecord } from '../machine/stack-record.ts'
import { ClearText } from '../masking/clear-text.ts'
import { maskFields } from '../masking/fields.ts'
import { partsOf, passwordsIn, piecesOf, secretsOfInput } from '../masking/input-secrets.ts'
import { KnownSecrets } from '../masking/known-secrets.ts'
import { type Masked, Masker, type PublicNames, type TextKind } from '../masking/masker.ts'
import { markSecret } from '../masking/secret-index.ts'
import type { DesiredState } from '../model/desired-state.ts'
import type { StackView } from '../model/stack-status.ts'
import type { WriteBatcher } from './write-batcher.ts'

/** Failed revisions whose objects may still be running, and repeating their secrets. */
const FAILURES_KEPT = 4
const MOST_CACHED = 50_000
const HIDES = /hidden|NoEcho|encrypted_param_names/

type Given = Pick<DesiredState<unknown>, 'cloud' | 'adoptData'>

interface Revision {
  readonly revision: string
  readonly source: StackInput
}

/** The parts of a stack's state that have secrets in them, or that tell which texts are public. */
interface SecretsState extends PublicNames {
  readonly record: StackRecord
  readonly writer: WriteBatcher
  readonly outputs: Outputs | undefined
  setOutputs(outputs: Outputs): void
  all(): Instance[]
  current(): Instance[]
  byId(id: string): Instance | undefined
  revisionIds(): string[]
  revision(id: string): StackInput
}

/** The one place where a stack's secrets are masked: it is told of each, and all that is shown passes through it. */
export class StackSecrets {
  readonly #state: SecretsState
  readonly #storedSecrets: StoredSecrets
  /** The last that the stack was given, which may be invalid and is not stored. */
  #input: Revision | undefined
  #given: Given | undefined
  #index: KnownSecrets | undefined
  /** How the stack stood when secrets were last forgotten. */
  #savedAt = ''
  #cache = { size: -1, texts: new Map<TextKind, Map<string, Masked>>() }
  #marked: { readonly from: TermDict; readonly outputs: TermDict } | undefined

  constructor(state: SecretsState, document: string | undefined) {
    this.#state = state
    this.#storedSecrets = new StoredSecrets(document, () =>
      state.writer.touch(SECRETS_DOCUMENT, () => this.#storedSecrets.render()),
    )
  }

  /** True if the input may have hidden parameters that only binding its templates will tell of. */
  noticeDesire({ cloud, adoptData }: Given, input: Revision | undefined): boolean {
    const given = this.#given
    this.#given = { cloud, adoptData }
    if (cloud?.credentials !== given?.cloud?.credentials || adoptData !== given?.adoptData) this.#addGiven(this.#index)
    if (!input || input.revision === this.#input?.revision) return false
    this.#input = { revision: input.revision, source: input.source }
    this.#index?.inputChanged()
    this.#addOriginal(secretsOfInput(input.source))
    const { template, files, environments } = input.source
    const hides = [template, ...files, ...environments].some(({ text }) => HIDES.test(text))
    if (!hides || this.#storedSecrets.revisions.includes(input.revision)) return false
    this.#storedSecrets.add(input.revision, [])
    return true
  }

  noticeHidden(revision: string, value: Value): void {
    if (typeof value === 'string' && this.#state.byId(value)) return
    const added = this.#storedSecrets.add(revision, [value])
    if (added.length > 0) this.#addOriginal(added, this.#known)
  }

  noticeInstance(instance: Instance): void {
    this.#index?.addInstance(instance)
  }

  /** For a value that may be quoted before any instance has it. */
  noticeTerm(term: Term): void {
    this.#known.addDerived(term)
  }

  /** For an event, a row, or any other plain data that is shown. */
  mask<T>(data: T): T {
    return this.#known.size === 0 ? data : maskFields(data, (kind, text) => this.#maskText(kind, text).text)
  }

  /** Outputs keep their values, for `outputsTo.secret` and for other stacks. Those that repeat a secret are marked. */
  maskView({ outputs, ...rest }: StackView): StackView {
    return { ...this.mask(rest), outputs: outputs && this.markOutputs(outputs) }
  }

  markOutputs(outputs: TermDict): TermDict {
    if (this.#marked?.from !== outputs) {
      const masker = this.#masker
      const answers = new Map<string, boolean>()
      const marked = new Map(
        [...outputs].map(([name, term]): [string, Term] => [name, masker.markOutput(term, answers)]),
      )
      const same = [...marked].every(([name, term]) => term === outputs.get(name))
      this.#marked = { from: outputs, outputs: same ? outputs : marked }
    }
    return this.#marked.outputs
  }

  /** For a text that is about to be cut short, after which a secret in it could not be recognised. */
  scrub(message: string): string {
    return this.#masker.mask('message', message).text
  }

  /** Marks the parts of what a guest sent that repeat a secret, so that all that is made of them is secret too. */
  taint(term: Term): Term {
    const masker = this.#masker
    return markSecret(term, (text) => masker.quotedIn(text).length > 0)
  }

  /** The stack's secrets that an instance repeats, which another stack must know of before it takes the instance. */
  repeatedIn({ properties, attempted, metadata, data, attributes, reason, secrets = [] }: Instance): string[] {
    const masker = this.#masker
    const parts = partsOf(reveal([properties, attempted ?? null, metadata, data, attributes, reason]), false)
    const quoted = parts.flatMap((part) => (typeof part === 'string' ? masker.quotedIn(part) : []))
    return [...new Set([...secrets, ...quoted.filter((text) => this.#known.original.has(text))])]
  }

  /** For an instance of another stack, which a plan may quote before this stack has it. */
  noticeIncoming(instance: Instance): void {
    this.#known.addInstance(instance)
  }

  /** For the log and the terminal. Changes the error in place. */
  maskError(error: unknown): unknown {
    if (!(error instanceof Error)) return error
    this.maskError(error.cause)
    if (error instanceof TemplateError) Object.assign(error, { problems: this.mask(error.problems) })
    // A DOMException's message has no setter.
    const masked = (text = ''): PropertyDescriptor => ({ value: this.scrub(text), writable: true, configurable: true })
    return Object.defineProperties(error, { stack: masked(error.stack), message: masked(error.message) })
  }

  /** The path that a request means, if it names one as it is shown. */
  realPath(shown: string): string {
    if (!shown.includes(MASK)) return shown
    const places = [...this.#state.current(), ...(operationOf(this.#state.record)?.waiting ?? [])]
    return places.find(({ path }) => this.#maskText('path', path).text === shown)?.path ?? shown
  }

  /**
   * Stores what it takes to mask this view after a restart with other input, and forgets the secrets that nothing
   * needs. Call before a revision is pruned.
   */
  save({ outputs: _, ...view }: StackView): void {
    const state = this.#state
    const storedSecrets = this.#storedSecrets
    if (state.record.phase.kind === 'deleted') return
    const { serial } = state.record
    const operation = operationOf(state.record)
    const savedAt = JSON.stringify([this.#input?.revision, serial, operation?.kind, state.revisionIds()])
    const changed = savedAt !== this.#savedAt
    this.#savedAt = savedAt
    const quoted = new Set(changed ? this.#quotedByGuests() : storedSecrets.quoted)
    maskFields(this.#known.size === 0 ? undefined : view, (kind, text) => {
      for (const secret of this.#maskText(kind, text).secrets) quoted.add(secret)
      return text
    })
    storedSecrets.setQuoted(quoted)
    if (changed) this.#forget()
    // Other stacks and the plugin read the stored outputs.
    const stored = state.outputs
    const values = stored && this.markOutputs(stored.values)
    if (values && values !== stored.values) state.setOutputs({ ...stored, values })
  }

  get #known(): KnownSecrets {
    return (this.#index ??= this.#gather())
  }

  get #masker(): Masker {
    return new Masker(this.#known, this.#state)
  }

  #maskText(kind: TextKind, text: string): Masked {
    const { size } = this.#known
    if (size === 0) return { text, secrets: [] }
    if (size !== this.#cache.size) this.#cache = { size, texts: new Map() }
    let texts = this.#cache.texts.get(kind)
    if (!texts || texts.size > MOST_CACHED) this.#cache.texts.set(kind, (texts = new Map<string, Masked>()))
    let masked = texts.get(text)
    if (!masked) texts.set(text, (masked = this.#masker.mask(kind, text)))
    return masked
  }

  /** What guests sent is stored as it came, and is read into the outputs again by each operation. */
  #quotedByGuests(): string[] {
    const masker = this.#masker
    const sent = this.#state.all().flatMap(({ signalIds, data }) => (signalIds ? partsOf(data, false) : []))
    return [...new Set(sent)].flatMap((value) => (typeof value === 'string' ? masker.quotedIn(value) : []))
  }

  #forget(): void {
    const state = this.#state
    const storedSecrets = this.#storedSecrets
    const { applied, previous } = state.record
    const clean = isConverged(state.record)
    const stored = state.revisionIds()
    for (const revision of clean ? [] : stored) {
      if ([applied, previous, revisionOf(operationOf(state.record))].includes(revision)) continue
      const secrets = secretsOfInput(state.revision(revision))
      if (secrets.length > 0) storedSecrets.add(revision, secrets)
    }
    const gone = storedSecrets.revisions.filter(
      (revision) => revision !== this.#input?.revision && !stored.includes(revision),
    )
    for (const revision of clean ? gone : gone.slice(0, -FAILURES_KEPT)) storedSecrets.drop(revision)
    this.#index = undefined
    this.#marked = undefined
    this.#cache = { size: -1, texts: new Map() }
  }

  #addOriginal(values: readonly Value[], known = this.#index): void {
    known?.addOriginal(values)
    this.#marked = undefined
  }

  #addGiven(known: KnownSecrets | undefined): void {
    const credentials = [this.#given?.cloud?.credentials, this.#state.record.credentials]
    const inherited = [...(this.#given?.adoptData?.values() ?? [])].flatMap(({ secrets }) =>
      Object.values(secrets ?? {}),
    )
    known?.original.add([...credentials.flatMap((text) => passwordsIn(text ?? '')), ...inherited], true)
    this.#marked = undefined
  }

  #inputs(): Map<string, StackInput> {
    const state = this.#state
    const input = this.#input
    const stored = state.revisionIds().filter((revision) => revision !== input?.revision)
    const inputs = new Map(stored.map((revision) => [revision, state.revision(revision)]))
    return input ? inputs.set(input.revision, input.source) : inputs
  }

  #gather(): KnownSecrets {
    const state = this.#state
    const storedSecrets = this.#storedSecrets
    const known = new KnownSecrets(() => [...this.#inputs().values()], !operationOf(state.record))
    const inputs = this.#inputs()
    // Only for a revision that was found valid are the hidden parameters known.
    const running = revisionOf(operationOf(state.record)) ?? state.record.applied ?? ''
    const newest = [running, this.#input?.revision ?? running]
    const isClear = clearIn(inputs.get(running))
    for (const revision of new Set([...newest, ...inputs.keys(), ...storedSecrets.revisions])) {
      const input = inputs.get(revision)
      const pieces = piecesOf([...(input ? secretsOfInput(input) : []), ...storedSecrets.valuesOf(revision)])
      const isNews = (piece: Value): boolean => !(typeof piece === 'string' && known.original.has(piece))
      known.original.add(
        newest.includes(revision) ? pieces : pieces.filter((piece) => isNews(piece) && !isClear(piece)),
        true,
      )
    }
    this.#addGiven(known)
    for (const instance of state.all()) known.addInstance(instance)
    known.addDerived(state.outputs?.values)
    known.derived.add([storedSecrets.quoted, new Map(storedSecrets.quoted.map((text) => [text, null]))], true)
    return known
  }
}

/** An older revision's secret is none any longer if this input gives it in the clear. */
function clearIn(input: StackInput | undefined): (value: Value) => boolean {
  const given = new Set(input && partsOf(input.parameters, false).map(String))
  const written = new ClearText(input ? [input] : [])
  return (value) => typeof value !== 'object' && (given.has(String(value)) || written.hasWord(String(value)))
}
