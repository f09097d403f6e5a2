import { Failure } from '../../../src/engine/model/failure.ts'
import type { Catalogue } from '../../../src/engine/resource/catalogue.ts'
import type { ResourceContext } from '../../../src/engine/resource/context.ts'
import type { ObjectType, ResourceType } from '../../../src/engine/resource/resource-type.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import { NEVER } from '../../../testbed/cloud/cloud.ts'

/** An object that a creating request made, with the means to ask the cloud about it later. */
export interface Made {
  readonly type: ObjectType<Cloud>
  readonly context: ResourceContext<Cloud>
}

function watched(made: Made[], then: (context: ResourceContext<Cloud>) => void, isWatched: (path: string) => boolean) {
  const watch = (type: ObjectType<Cloud>): ResourceType<Cloud> => ({
    ...type,
    async create(context) {
      const id = await type.create(context)
      if (!isWatched(context.path!)) return id
      made.push({ type, context: { ...context, id, signal: NEVER, forceSignal: NEVER } })
      then(context)
      return id
    },
  })
  const types = [...catalogue.types].map(([name, type]) => [name, type.kind === 'object' ? watch(type) : type] as const)
  return { ...catalogue, types: new Map(types) }
}

/** The real catalogue, which also lists every object that it makes. */
export function recordingCatalogue(made: Made[]): Catalogue<Cloud> {
  return watched(
    made,
    () => {},
    () => true,
  )
}

/** The real catalogue, except that the first answer to each create at or under `subject` is lost. */
export function losingCatalogue(made: Made[]): Catalogue<Cloud> {
  const lost = new Set<string | undefined>()
  const lose = ({ path }: ResourceContext<Cloud>) => {
    if (lost.has(path)) return
    lost.add(path)
    throw new Failure('Transport', 'The answer was lost.', { uncertain: true })
  }
  return watched(made, lose, (path) => path.split('/')[0] === 'subject')
}

export async function isGone({ type, context }: Made): Promise<boolean> {
  return (await type.read(context)) === undefined
}
