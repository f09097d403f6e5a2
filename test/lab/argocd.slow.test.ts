import { badCommitAndFix } from '../e2e/gitops/argocd/bad-commit.ts'
import { withArgoCd } from '../e2e/gitops/argocd/suite.ts'

const test = withArgoCd({ sites: 1 })

test('Argo CD builds the example, syncs the fix of a bad commit, and prunes it', async ({ app, site }) => {
  await badCommitAndFix(app, site)
})
