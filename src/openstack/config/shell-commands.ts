export interface ShellCommand {
  readonly line: number
  /** As written, with their quotes. */
  readonly words: readonly string[]
  /** It is in a branch, a loop, a function or a subshell, or after `&&` or `||`, so it may have no effect. */
  readonly conditional: boolean
}

const QUOTED = String.raw`'[^']*'|"(?:[^"\\]|\\[^])*"`
const EXPANSION = String.raw`\$\{[^}$]*\}|\$\((?:[^()'"]|${QUOTED})*\)`
const OPERATOR = /^(?:&&|\|\||[;\n()|&])$/
/** A comment, an operator, an assignment or another word. Only an assignment's word runs on over `(`, `)`, `|` or `&`. */
const TOKEN = new RegExp(
  String.raw`#.*|\\\r?\n|&&|\|\||[;\n()|&]|\w+=(?:${QUOTED}|${EXPANSION}|\\.|(?!&&|\|\|)[^\s;\\])*|(?:${QUOTED}|${EXPANSION}|\\.|[^\s;()|&\\])+`,
  'g',
)

const CLOSERS: ReadonlyMap<string, string> = new Map([
  ['if', 'fi'],
  ['case', 'esac'],
  ['for', 'done'],
  ['while', 'done'],
  ['until', 'done'],
  ['select', 'done'],
  ['{', '}'],
  ['(', ')'],
])
/** Another command follows these at once. */
const INTRODUCERS = new Set(['then', 'elif', 'else', 'do', '!'])

/** Splits a shell script into simple commands, and runs nothing. */
export function* shellCommands(script: string): Generator<ShellCommand> {
  const open: string[] = []
  let words: string[] = []
  let [line, firstLine] = [1, 1]
  let chained = false
  for (const [token] of `${script}\n`.matchAll(TOKEN)) {
    const isOperator = OPERATOR.test(token)
    if (isOperator && words.length > 0) {
      yield { line: firstLine, words, conditional: chained || open.length > 0 }
      words = []
      chained = false
    }
    const closer = words.length === 0 || words[0] === 'function' ? CLOSERS.get(token) : undefined
    if (token === '&&' || token === '||') chained = true
    else if (closer) {
      open.push(closer)
      words = []
    } else if (words.length === 0 && token === open.at(-1)) open.pop()
    else if (!isOperator && !/^(#|\\\r?\n)/.test(token) && (words.length > 0 || !INTRODUCERS.has(token))) {
      if (words.length === 0) firstLine = line
      words.push(token)
    }
    line += token.split('\n').length - 1
  }
}
