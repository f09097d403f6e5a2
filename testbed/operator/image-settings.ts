import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { load } from 'js-yaml'
import { z } from 'zod'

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

const values = load(readFileSync(join(import.meta.dirname, '../../charts/heatstack-operator/values.yaml'), 'utf8'))
const limits = z.object({ memory: z.string().regex(/^\d+[MG]i$/) })
const { memory } = z.object({ resources: z.object({ limits }) }).parse(values).resources.limits

/** The memory limit that the chart gives the operator's container. */
export const POD_MEMORY_MIB: number = Number.parseInt(memory) * (memory.endsWith('Gi') ? 1024 : 1)
