import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { delimiter, dirname } from 'node:path'
import { stripVTControlCharacters } from 'node:util'
import { expect, vi } from 'vitest'
import type { RunOptions } from '../../../testbed/process/process.ts'
import { builtPlugin } from './built.ts'

const PATIENCE = { timeout: 50_000 }

/** Node cannot open a pseudo-terminal. zsh can, on every system; this relays its bytes both ways. */
const RELAY = `
zmodload zsh/zpty zsh/zselect zsh/system
zpty child "stty columns 80 rows 40 echo; \${(j: :)\${(q)@}}; print -n \\[exit \\$?]"
terminal=$REPLY
while zselect -A ready -r 0 $terminal; do
  if (( \${+ready[$terminal]} )); then sysread -i $terminal -o 1 || break; else sysread -o $terminal || break; fi
done`

/** Runs a program in a real terminal of 80 columns, with the built plugin on the PATH. */
export async function terminalWith(command: readonly string[], { cwd, env }: RunOptions = {}) {
  const PATH = [dirname(await builtPlugin()), dirname(process.execPath), process.env.PATH].join(delimiter)
  const plain = { NO_COLOR: undefined, FORCE_COLOR: undefined, CI: undefined, TERM: 'xterm-256color' }
  const child = spawn('zsh', ['-fc', RELAY, 'relay', ...command], {
    cwd,
    env: { ...process.env, ...plain, PATH, ...env },
    stdio: ['pipe', 'pipe', 'inherit'],
  })
  let raw = ''
  child.stdout.setEncoding('utf8').on('data', (text: string) => (raw += text))
  const screen = () => stripVTControlCharacters(raw).replaceAll('\r', '')
  const sees = (text: string) => vi.waitFor(() => expect(screen()).toContain(text), PATIENCE)
  return {
    sees,
    async answer(prompt: string, keys: string) {
      await sees(prompt)
      child.stdin.write(keys)
    },
    ended: once(child, 'close').then(() => {
      const [, shown = screen(), code] = /^(.*)\[exit (\d+)]$/s.exec(screen()) ?? []
      return { code: Number(code), screen: shown, raw }
    }),
  }
}

export const inTerminal = (args: readonly string[], options?: RunOptions) =>
  terminalWith(['kubectl-heat', ...args], options)
