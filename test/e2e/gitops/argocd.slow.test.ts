import { describe } from 'vitest'
import { actionTests } from './argocd/actions.ts'
import { commitTests } from './argocd/commits.ts'
import { dataTests } from './argocd/data.ts'
import { healthTests } from './argocd/health.ts'
import { pruneTests } from './argocd/prunes.ts'
import { withArgoCd } from './argocd/suite.ts'
import { distantWaveTests, wholeCommitTests } from './argocd/whole-commits.ts'

// The scenarios mostly wait, so they share one Argo CD and run side by side.
const test = withArgoCd({ sites: 45, spareCluster: true })

describe.concurrent('with Argo CD', () => {
  healthTests(test)
  commitTests(test)
  actionTests(test)
  pruneTests(test)
  dataTests(test)
  distantWaveTests(test)
})

// These come afterwards, because a stack waits only 45 seconds for a busy Argo CD to see that it is Healthy.
describe('afterwards', () => {
  describe.concurrent('with an idle Argo CD', () => {
    wholeCommitTests(test)
  })
})
