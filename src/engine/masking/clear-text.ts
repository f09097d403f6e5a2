import type { StackInput } from '../../hot/core/definition.ts'
import { isTemplate, partsOf } from './input-secrets.ts'

const WITHIN_WORD = /[\p{L}\p{N}_-]/u
const AFTER_KEY = /^["']?[ \t]*:(?:$|[\s"[{\d])/

function occurs(texts: readonly string[], word: string, isFollowedWell: (rest: string) => boolean): boolean {
  return texts.some((text) => {
    for (let start = text.indexOf(word); start >= 0 && word !== ''; start = text.indexOf(word, start + 1)) {
      const rest = text.slice(start + word.length, start + word.length + 8)
      if (!WITHIN_WORD.test(text.charAt(start - 1)) && isFollowedWell(rest)) return true
    }
    return false
  })
}

const endsWord = (rest: string): boolean => !WITHIN_WORD.test(rest.charAt(0))

/** What some inputs say in the clear. Masking that would hide nothing, and would tell that a secret equals it. */
export class ClearText {
  readonly #clear: readonly string[]
  /** Also the templates that are in Secrets, whose names and types are shown. */
  readonly #named: readonly string[]
  readonly #answers = new Map<string, boolean>()

  constructor(inputs: readonly StackInput[]) {
    const files = inputs.flatMap(({ template, environments, files: more }) => [template, ...environments, ...more])
    const secretParameters = inputs.flatMap(({ parameters }) => partsOf(parameters, true))
    const texts = [...files.map(({ text }) => text), ...secretParameters.filter((value) => typeof value === 'string')]
    this.#clear = [...new Set(files.filter(({ secret }) => !secret).map(({ text }) => text))]
    this.#named = [...new Set([...this.#clear, ...texts.filter(isTemplate)])]
  }

  hasWord(word: string): boolean {
    return this.#ask(`word ${word}`, () => occurs(this.#clear, word, endsWord))
  }

  hasType(type: string): boolean {
    return this.#ask(`type ${type}`, () => occurs(this.#named, type, endsWord))
  }

  /** Whether it is written as a key, as the name of a resource, a parameter or a property is. */
  hasName(name: string): boolean {
    return this.#ask(`name ${name}`, () => occurs(this.#named, name, (rest) => AFTER_KEY.test(rest)))
  }

  #ask(question: string, find: () => boolean): boolean {
    const answer = this.#answers.get(question) ?? find()
    this.#answers.set(question, answer)
    return answer
  }
}
