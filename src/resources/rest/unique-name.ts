import type { ResourceContext } from '../../engine/resource/context.ts'
import type { Properties, Schema } from '../../engine/resource/schema.ts'
import type { TermDict } from '../../hot/value/value.ts'
import type { Cloud } from '../cloud/cloud.ts'
import type { RestDeclaration } from './declaration.ts'
import { plainProperties } from './request-body.ts'
import { textOf } from '../common/response.ts'
import { RestObject } from './rest-object.ts'

/** Keystone's limit for a project, the shortest of all. The end of a generated name is what makes it unique. */
export function shortName(generated: string): string {
  return generated.slice(-64)
}

/** Takes out properties for which an empty string means that none is given. */
export function dropEmpty(...names: readonly string[]): (given: TermDict) => TermDict {
  return (given) => new Map([...given].filter(([key, term]) => !names.includes(key) || (term !== '' && term !== null)))
}

/**
 * For a name that is unique, within the `domain` if there is one. An outgoing object frees it by taking its generated name, so it is not
 * deleted early, and a rollback gives the same object back.
 */
export function withUniqueName<S extends Schema>(type: RestDeclaration<S>): RestDeclaration<S> {
  const nameOf = (properties: Properties<S>): string => textOf(plainProperties(properties).name)
  async function rename(context: ResourceContext<Cloud, S>, name: string): Promise<void> {
    const object = new RestObject(type, context)
    const live = await object.read()
    if (live && name !== '' && live.name !== name) await object.put({ name })
  }
  return {
    ...type,
    exclusives(properties) {
      const name = nameOf(properties).toLowerCase()
      const domain = textOf(plainProperties(properties).domain)
      return name ? [{ key: `name:${type.service}:${type.item}:${domain}:${name}`, releasable: true }] : []
    },
    release: (context) => rename(context, shortName(context.physicalName)),
    reclaim: (context) => rename(context, nameOf(context.properties)),
  }
}
