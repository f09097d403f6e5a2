import { dump } from 'js-yaml'
import { admissionPolicy } from '../src/api/admission.ts'
import { customResourceDefinition } from '../src/api/crd.ts'
import { apiPage } from './docs/api-page.ts'

const HEADER = '# Generated from src/api by `npm run generate`.\n'

function manifests(objects: readonly object[], lineWidth: number): string {
  return HEADER + objects.map((object) => dump(object, { lineWidth, noRefs: true })).join('---\n')
}

/** What follows from src/api, by path from the repository's root. */
export function apiFiles(): Map<string, string> {
  const crd = customResourceDefinition()
  return new Map([
    ['crds/heatstacks.yaml', manifests([crd], 120)],
    ['deploy/admission.yaml', manifests(admissionPolicy(), -1)],
    ['docs/api.md', apiPage(crd)],
  ])
}
