import type { StackEvent } from '../../engine/model/stack-status.ts'
import { validateOffline } from '../../engine/index.ts'
import type { StackInput } from '../../hot/core/definition.ts'
import type { Limits } from '../../hot/core/limits.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { LIGHT_INPUT_BYTES, LIGHT_RESOURCES, lightLimits } from '../scheduling/light-limits.ts'

/** How the template language and the engine say that a limit was reached. */
const LIMIT_REACHED = /\bthe limit\b|matching took more than/
/** Each match starts a thread for its time-out, which on a busy machine takes far longer than its steps suggest. */
const LIGHT_PATTERNS = 25

function hasManyPatterns({ template, files }: StackInput): boolean {
  return [template, ...files].flatMap(({ text }) => text.match(/allowed_?pattern/gi) ?? []).length > LIGHT_PATTERNS
}

function hasLargeFiles({ template, environments, files }: StackInput): boolean {
  const bytes = [template, ...environments, ...files].reduce((sum, { text }) => sum + Buffer.byteLength(text), 0)
  return bytes > LIGHT_INPUT_BYTES
}

/**
 * Whether a small input would take long to evaluate, as a large group, an expensive function or a runaway pattern does.
 * A trial validation within low limits tells that quickly. Any other fault is left for the engine to report.
 */
function isCostlyToEvaluate(input: StackInput, limits: Limits): boolean {
  try {
    validateOffline(input, { catalogue, limits: lightLimits(limits) }, Date.now())
    return false
  } catch (error) {
    return error instanceof TemplateError && error.problems.some(({ message }) => LIMIT_REACHED.test(message))
  }
}

/** Finds out, on the light worker, that a stack belongs on the heavy one. */
export class HeavyStackDetector {
  readonly #limits: Limits
  readonly #onHeavy: () => void
  /** The paths of the resources that the running operation has touched. */
  readonly #touched = new Set<string>()
  #lightInput: StackInput | undefined

  constructor(limits: Limits, onHeavy: () => void) {
    this.#limits = limits
    this.#onHeavy = onHeavy
  }

  /**
   * False, after calling `onHeavy`, if the engine must not be given this input here. A stack that is Ready when it is
   * loaded has nothing to evaluate and gets no trial, so that a restart does not validate every stack.
   */
  admits(input: StackInput, isReady: boolean): boolean {
    if (input === this.#lightInput) return true
    const needsTrial = !isReady || this.#lightInput !== undefined
    const isHeavy =
      hasLargeFiles(input) || (needsTrial && (hasManyPatterns(input) || isCostlyToEvaluate(input, this.#limits)))
    if (isHeavy) this.#onHeavy()
    else this.#lightInput = input
    return !isHeavy
  }

  /** The size of a group may come from an attribute, which validation cannot know. */
  notice({ path }: Pick<StackEvent, 'path'>): void {
    if (!path) this.#touched.clear()
    else if (this.#touched.size <= LIGHT_RESOURCES && this.#touched.add(path).size > LIGHT_RESOURCES) this.#onHeavy()
  }
}
