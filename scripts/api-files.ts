import { readFileSync } from 'node:fs'
import { dump } from 'js-yaml'
import { admissionPolicy } from '../src/api/admission.ts'
import { customResourceDefinition } from '../src/api/crd.ts'
import { apiPage } from './docs/api-page.ts'

const HEADER = '# Generated from src/api by `npm run generate`.\n'

function manifests(objects: readonly object[], lineWidth: number): string {
  return HEADER + objects.map((object) => dump(object, { lineWidth, noRefs: true })).join('---\n')
}

/** Helm reads only files inside a chart, and Flux drops symbolic links when it fetches one from Git. */
const CHART_COPIES: Readonly<Record<string, string>> = {
  'admission.yaml': 'deploy/admission.yaml',
  'crd.yaml': 'crds/heatstacks.yaml',
  'dashboard.json': 'deploy/monitoring/dashboard.json',
  'namespace-deletion.yaml': 'deploy/namespace-deletion.yaml',
  'prometheus-rule.yaml': 'deploy/monitoring/prometheus-rule.yaml',
  'user-roles.yaml': 'deploy/user-roles.yaml',
}

/** What follows from src/api and deploy/, by path from the repository's root. */
export function apiFiles(): Map<string, string> {
  const crd = customResourceDefinition()
  const files = new Map([
    ['crds/heatstacks.yaml', manifests([crd], 120)],
    ['deploy/admission.yaml', manifests(admissionPolicy(), -1)],
    ['docs/api.md', apiPage(crd)],
  ])
  for (const [name, path] of Object.entries(CHART_COPIES)) {
    const text = files.get(path) ?? readFileSync(new URL(`../${path}`, import.meta.url), 'utf8')
    files.set(`charts/heatstack-operator/files/${name}`, text)
  }
  return files
}
