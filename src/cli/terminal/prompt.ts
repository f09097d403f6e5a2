import { createInterface } from 'node:readline'
import { UserError } from '../../client/user-error.ts'
import { sanitize } from './style.ts'

/** Reads one line for each name from the terminal, without showing what is typed. */
export async function askForSecrets(names: readonly string[]): Promise<Map<string, string>> {
  // With no output to write to, the line editor echoes nothing.
  const editor = createInterface({ input: process.stdin, terminal: true, historySize: 0 })
  const lines = editor[Symbol.asyncIterator]()
  const answers = new Map<string, string>()
  try {
    for (const name of names) {
      process.stderr.write(`${sanitize(name)}: `)
      const line = await lines.next()
      process.stderr.write('\n')
      if (line.done || line.value === '') throw new UserError(`no value was given for ${name}`)
      answers.set(name, line.value)
    }
    return answers
  } finally {
    editor.close()
  }
}
