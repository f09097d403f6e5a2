/** The flags that select a cluster and a namespace, as for kubectl. */
export interface KubectlFlags {
  readonly namespace?: string
  readonly context?: string
  readonly kubeconfig?: string
}

export function shellWord(word: string): string {
  return /^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", String.raw`'\''`)}'`
}

/** A kubectl command that acts on the same cluster and namespace wherever it is pasted. */
export function kubectl({ namespace, context, kubeconfig }: KubectlFlags, ...words: readonly string[]): string {
  const flags = Object.entries({ '-n': namespace, '--context': context, '--kubeconfig': kubeconfig })
  const target = flags.flatMap(([flag, value]) => (value === undefined ? [] : [flag, value]))
  return ['kubectl', ...words, ...target].map(shellWord).join(' ')
}
