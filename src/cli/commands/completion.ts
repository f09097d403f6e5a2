import { Argument, type Command } from 'commander'

/** `__complete` answers as Cobra programs do, which is what kubectl expects: candidates, then a line with a colon. */
const SCRIPTS = {
  kubectl: `#!/bin/sh
# Save as kubectl_complete-heat, executable and on the PATH.
exec kubectl-heat __complete "$@"`,
  bash: `_kubectl_heat() {
  mapfile -t COMPREPLY < <(kubectl-heat __complete "\${COMP_WORDS[@]:1:COMP_CWORD}" | grep -v '^:')
}
complete -o default -F _kubectl_heat kubectl-heat`,
  zsh: `_kubectl_heat() {
  local -a found=(\${(f)"$(kubectl-heat __complete "\${(@)words[2,CURRENT]}" | grep -v '^:')"})
  if (( $#found )); then compadd -a found; else _files; fi
}
compdef _kubectl_heat kubectl-heat`,
  fish: `function __kubectl_heat
  set -l word (commandline -ct)
  set -l found (kubectl-heat __complete (commandline -opc)[2..] "$word")
  if contains -- :0 $found; __fish_complete_path "$word"; else; string match -v -- ':*' $found; end
end
complete -c kubectl-heat -f -a '(__kubectl_heat)'`,
}

export function declare(command: Command): void {
  command
    .description(
      'Print a completion script. The one for kubectl completes `kubectl heat` in any shell that completes kubectl; the others complete `kubectl-heat`.',
    )
    .addArgument(new Argument('<for>', 'kubectl or a shell').choices(Object.keys(SCRIPTS)))
    .action((name: keyof typeof SCRIPTS) => console.log(SCRIPTS[name]))
}
