import type { VNode } from 'preact'
import { useEffect, useRef, useState } from 'preact/hooks'
import type { CodeEditor, EditorOptions, Mark } from './code-mirror.ts'

interface EditorProps extends EditorOptions {
  readonly marks: readonly Mark[]
  /** The cursor goes there whenever this is a new object. */
  readonly place?: { readonly line: number }
}

/** It reads `text` once, so another text needs another `key`. CodeMirror is loaded on first use. */
export function Editor({ path, text, onChange, marks, place }: EditorProps): VNode {
  const parent = useRef<HTMLDivElement>(null)
  const listener = useRef(onChange)
  listener.current = onChange
  const [editor, setEditor] = useState<CodeEditor>()
  useEffect(() => {
    const made = import('./code-mirror.ts').then(({ CodeEditor }) => {
      const options = { path, text, onChange: onChange && ((changed: string): void => listener.current?.(changed)) }
      return parent.current ? new CodeEditor(parent.current, options) : undefined
    })
    void made.then(setEditor)
    return () => void made.then((each) => each?.destroy())
  }, [])
  useEffect(() => editor?.mark(marks), [editor, JSON.stringify(marks)])
  useEffect(() => place && editor?.goTo(place.line), [editor, place])
  return <div class="editor" ref={parent} />
}
