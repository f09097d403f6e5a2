import { yaml } from '@codemirror/lang-yaml'
import { HighlightStyle, syntaxHighlighting } from '@codemirror/language'
import { type Diagnostic, lintGutter, setDiagnostics } from '@codemirror/lint'
import { EditorState } from '@codemirror/state'
import { EditorView } from '@codemirror/view'
import { tags } from '@lezer/highlight'
import { basicSetup } from 'codemirror'

export interface Mark {
  readonly line: number
  readonly column: number
  readonly severity: 'error' | 'warning'
  readonly message: string
}

export interface EditorOptions {
  readonly path: string
  readonly text: string
  /** Without it, the text cannot be changed. */
  readonly onChange?: (text: string) => void
}

const COLOURS = HighlightStyle.define([
  { tag: tags.propertyName, class: 'syntax-key' },
  { tag: [tags.string, tags.labelName, tags.typeName], class: 'syntax-string' },
  { tag: tags.comment, class: 'syntax-comment' },
])

export class CodeEditor {
  readonly #view: EditorView

  constructor(parent: HTMLElement, { path, text, onChange }: EditorOptions) {
    // An edit keeps the way that the file was saved, which matters to a script that a server runs.
    const mark = text.startsWith('\ufeff') ? '\ufeff' : ''
    const lineBreak = text.includes('\r\n') && !/(?<!\r)\n/.test(text) ? '\r\n' : '\n'
    const textIn = ({ doc }: EditorState): string => mark + doc.sliceString(0, doc.length, lineBreak)
    const extensions = [
      basicSetup,
      /\.(ya?ml|template|hot|env|json)$|^[^.]*$/.test(path) ? yaml() : [],
      syntaxHighlighting(COLOURS),
      lintGutter(),
      EditorState.readOnly.of(!onChange),
      EditorView.cspNonce.of(document.querySelector<HTMLElement>('link[rel=stylesheet]')?.nonce ?? ''),
      EditorView.contentAttributes.of({ 'aria-label': `The text of ${path}`, tabindex: '0' }),
      EditorView.updateListener.of(({ docChanged, state }) => docChanged && onChange?.(textIn(state))),
    ]
    this.#view = new EditorView({ parent, doc: text.slice(mark.length), extensions })
  }

  mark(marks: readonly Mark[]): void {
    const { state } = this.#view
    const diagnostics = marks.map(({ line, column, severity, message }): Diagnostic => {
      const { from, to } = state.doc.line(this.#existing(line))
      return { from: Math.max(from, Math.min(from + column - 1, to - 1)), to, severity, message }
    })
    this.#view.dispatch(setDiagnostics(state, diagnostics))
  }

  goTo(line: number): void {
    const anchor = this.#view.state.doc.line(this.#existing(line)).to
    this.#view.dispatch({
      selection: { anchor },
      effects: EditorView.scrollIntoView(anchor, { y: 'center', x: 'nearest' }),
    })
    this.#view.focus()
  }

  destroy(): void {
    this.#view.destroy()
  }

  /** The text may have become shorter since it was checked. */
  #existing(line: number): number {
    return Math.max(1, Math.min(line, this.#view.state.doc.lines))
  }
}
