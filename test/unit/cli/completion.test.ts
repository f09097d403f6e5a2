import { test } from 'vitest'
import { folderOf } from './plugin.ts'
import { terminalWith } from './terminal.ts'

/** Each shell, and what sets completion up in it. The last word makes the prompt `ready>`. */
const SHELLS: [string, string[], string][] = [
  ['bash', ['--norc'], `source <(kubectl-heat completion bash); PS1=rea''dy\\>`],
  ['zsh', ['-f'], `autoload -U compinit; compinit -uD; source <(kubectl-heat completion zsh); PS1=rea''dy\\>`],
  ['fish', ['--no-config'], `kubectl-heat completion fish | source; function fish_prompt; echo rea''dy\\>; end`],
]

test.for(SHELLS)('the tab key completes commands, flags, choices and files in %s', async ([shell, flags, setup]) => {
  const cwd = folderOf({ 'only.yaml': 'heat_template_version: 2021-04-16\n' })
  const terminal = await terminalWith([shell, ...flags, '-i'], {
    cwd,
    env: { HOME: cwd, TERM: shell === 'fish' ? 'dumb' : 'xterm' },
  })
  await terminal.answer('', `${setup}\r`)
  await terminal.answer('ready>', 'kubectl-heat vali\t--temp\ton\t\r')
  await terminal.answer('only.yaml is valid', 'kubectl-heat template-v\t\t-o j\t\r')
  await terminal.answer('"alias": "wallaby"', 'exit\r')
  await terminal.ended
})
