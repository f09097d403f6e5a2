import { describe } from 'vitest'
import { actionTests } from './argocd/actions.ts'
import { commitTests, wholeCommitTests } from './argocd/commits.ts'
import { dataTests } from './argocd/data.ts'
import { healthTests } from './argocd/health.ts'
import { pruneTests } from './argocd/prunes.ts'
import { withArgoCd } from './argocd/suite.ts'

// The scenarios mostly wait, so they share one Argo CD and run side by side.
const test = withArgoCd({ sites: 35, spareCluster: true })

describe.concurrent('with Argo CD', () => {
  healthTests(test)
  commitTests(test)
  actionTests(test)
  pruneTests(test)
  dataTests(test)
})

// These come afterwards, because an Argo CD that is busy with thirty Applications leaves long gaps between waves.
describe('afterwards', () => {
  describe.concurrent('with an idle Argo CD', () => {
    wholeCommitTests(test)
  })
})
