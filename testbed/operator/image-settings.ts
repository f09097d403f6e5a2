import { readFileSync } from 'node:fs'
import { join } from 'node:path'

const dockerfile = readFileSync(join(import.meta.dirname, '../../Dockerfile'), 'utf8')
const entrypoint: string[] = JSON.parse(/^ENTRYPOINT (.*)$/m.exec(dockerfile)![1]!)
const hasSaverMode = Number.parseInt(process.versions.node) >= 24

/** Node's flags in the image, so that an operator outside it uses memory in the same way. */
export const IMAGE_NODE_FLAGS: readonly string[] = entrypoint.filter(
  (word) => word.startsWith('--') && (hasSaverMode || word !== '--memory-saver-mode'),
)

export const IMAGE_ENVIRONMENT: NodeJS.ProcessEnv = Object.fromEntries(
  [...dockerfile.matchAll(/^ENV (\w+)=(.*)$/gm)].map(([, name, value]) => [name, value]),
)
