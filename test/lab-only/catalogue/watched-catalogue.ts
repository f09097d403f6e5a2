import { Failure } from '../../../src/engine/failure.ts'
import type { Catalogue, Context, ObjectType, ResourceType } from '../../../src/engine/resource-type.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import type { Cloud } from '../../../src/resources/cloud.ts'
import { NEVER } from '../../support/cloud.ts'

/** An object that a creating request made, with the means to ask the cloud about it later. */
export interface Made {
  readonly type: ObjectType<Cloud>
  readonly context: Context<Cloud>
}

/** The real catalogue, except that the first answer to each create at or under `subject` is lost. */
export function losingCatalogue(made: Made[]): Catalogue<Cloud> {
  const lost = new Set<string | undefined>()
  const losing = (type: ObjectType<Cloud>): ResourceType<Cloud> => ({
    ...type,
    async create(context) {
      const id = await type.create(context)
      if (context.path?.split('/')[0] !== 'subject') return id
      made.push({ type, context: { ...context, id, signal: NEVER, abandon: NEVER } })
      if (lost.has(context.path)) return id
      lost.add(context.path)
      throw new Failure('Transport', 'The answer was lost.', { uncertain: true })
    },
  })
  const types = [...catalogue.types].map(
    ([name, type]) => [name, type.kind === 'object' ? losing(type) : type] as const,
  )
  return { ...catalogue, types: new Map(types) }
}

export async function isGone({ type, context }: Made): Promise<boolean> {
  return (await type.read(context)) === undefined
}
