import { listNames } from '../../sources/source-error.ts'
import type { Part } from '../argocd/missing-parts.ts'

const CAUSES = {
  'no-sync': 'The last sync failed or left that out.',
  'long-sync': 'The sync has not come that far in 10 minutes.',
  'not-seen-healthy':
    'The sync goes on only once it has seen the stack Healthy, so check that Argo CD has the health check of this release.',
  'no-application': 'Its Application can no longer be read, or no longer lists the stack.',
} as const

export type StallCause = keyof typeof CAUSES

export function describeParts(parts: readonly Part[]): string {
  return listNames(parts.map(({ kind, name, member }) => `${kind}/${name} (wave ${member.wave})`))
}

/** Says why a stack in the wave `wave` cannot go on, and what a person can do. */
export function stallMessage(cause: StallCause, parts: readonly Part[], wave: number): string {
  const what = parts.length > 0 ? describeParts(parts) : 'the whole commit'
  const move = parts.some(({ member }) => member.wave > wave) ? `, move its sources to wave ${wave} or earlier` : ''
  return (
    `Argo CD has not applied ${what}, so the stack keeps its earlier input. ${CAUSES[cause]} ` +
    `Finish the sync${move}, or set heatstack.dev/retry to apply what is in the cluster now.`
  )
}
