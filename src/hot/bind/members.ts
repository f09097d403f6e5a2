import type { Member, ResourceDefinition } from '../core/definition.ts'
import type { Template } from '../template/template.ts'
import type { Term } from '../value/value.ts'
import { hotVersion } from '../evaluate/versions.ts'

/** Heat writes the members out as a template of this version, so data that looks like one of its functions is one. */
const VERSION = hotVersion('2015-04-30')

/** The template of a group's or a chain's members. Its places are within the properties of `owner`, in the file `path`. */
export function templateOfMembers(owner: ResourceDefinition, path: string, members: readonly Member[]): Template {
  const origins = new Map(members.map(({ name, origin }) => [name, origin]))
  return {
    path,
    version: VERSION,
    locate: ([, name, ...rest]) => owner.properties.locate([...(origins.get(String(name)) ?? []), ...rest]),
    parameters: new Map(),
    parameterGroups: [],
    mappings: null,
    conditions: new Map(),
    resources: new Map(members.map((member) => [member.name, written(member)])),
    outputs: new Map(),
    problems: [],
  }
}

function written(member: Member): Term {
  const { type, properties, metadata = null, updatePolicy = null, deletionPolicy = null, dependsOn = [] } = member
  const keys: [string, Term][] = Object.entries<Term>({
    type,
    properties,
    metadata,
    update_policy: updatePolicy,
    deletion_policy: deletionPolicy,
    depends_on: dependsOn,
  })
  return new Map(keys.filter(([, term]) => term !== null))
}
