import { writeFileSync } from 'node:fs'
import { dump } from 'js-yaml'
import { customResourceDefinition } from '../src/controller/api/crd.ts'

const HEADER = '# Generated from src/controller/api by `npm run generate`.\n'

writeFileSync(
  new URL('../crds/heatstacks.yaml', import.meta.url),
  HEADER + dump(customResourceDefinition(), { lineWidth: 120, noRefs: true }),
)
