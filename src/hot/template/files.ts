import type { SourceFile, StackInput } from '../core/definition.ts'
import type { Limits } from '../core/limits.ts'
import { TemplateError } from '../core/template-error.ts'
import { resolvePath } from './file-references.ts'
import { didYouMean } from '../core/suggest.ts'
import { readTemplate, type Template } from './template.ts'
import { VERSION_KEYS } from '../evaluate/versions.ts'

/** A stack's files. Each is parsed at most once. */
export class TemplateFiles {
  readonly #limits: Limits
  readonly #files: ReadonlyMap<string, SourceFile>
  readonly #inline = new Map<string, SourceFile>()
  readonly #templates = new Map<SourceFile, Template | TemplateError>()

  constructor({ template, files }: StackInput, limits: Limits) {
    this.#limits = limits
    this.#files = new Map([template, ...files].map((file) => [resolvePath('', file.path), file]))
  }

  all(): SourceFile[] {
    return [...this.#files.values()]
  }

  /**
   * Looks beside each of `origins` in turn, and last in the root. A name that a template was handed as a parameter is
   * relative to the file that wrote it, and callers of Heat's API name every file from the root.
   */
  find(reference: string, origins: readonly string[]): SourceFile | undefined {
    for (const origin of [...origins, '']) {
      const file = this.#files.get(resolvePath(origin, reference))
      if (file) return file
    }
    return undefined
  }

  /** The file with this text, whose neighbours the text may name. Any other text becomes a file beside `origin`. */
  fileWithText(text: string, secret: boolean, origin: string): SourceFile {
    const known = [...this.#files.values()].find((file) => file.text === text) ?? this.#inline.get(text)
    if (known) return known
    const file = { path: origin, text, secret }
    this.#inline.set(text, file)
    return file
  }

  describeMissing(reference: string, origin: string): string {
    const path = resolvePath(origin, reference)
    return `the file "${path}" is not among the stack's files.${didYouMean(path, this.#files.keys())}`
  }

  /** Throws TemplateError. */
  template(file: SourceFile): Template {
    const template = this.#read(file)
    if (template instanceof TemplateError) throw template
    return template
  }

  /** Every file that can be read as a template. */
  allTemplates(): Template[] {
    return [...this.#files.values()]
      .filter(({ text }) => VERSION_KEYS.some((key) => text.includes(key)))
      .map((file) => this.#read(file))
      .filter((template): template is Template => !(template instanceof TemplateError))
  }

  #read(file: SourceFile): Template | TemplateError {
    let template = this.#templates.get(file)
    try {
      template ??= readTemplate(file, this.#limits)
    } catch (error) {
      if (!(error instanceof TemplateError)) throw error
      template = error
    }
    this.#templates.set(file, template)
    return template
  }
}
