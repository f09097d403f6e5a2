import { entries } from '../../engine/resource/coerce.ts'
import { Failure } from '../../engine/model/failure.ts'
import type { PeerResource } from '../../engine/resource/context.ts'
import { list, reference, string } from '../../engine/resource/schema.ts'
import { fromPlain } from '../../hot/value/plain.ts'
import { isDict, reveal, type Term, type TermDict } from '../../hot/value/value.ts'
import { objectIn, objectsIn } from '../../openstack/http/fields.ts'
import { objectType } from '../common/define.ts'
import { isGiven } from '../common/property-rules.ts'
import type { HookContext } from '../common/hook-context.ts'
import { textOf } from '../common/response.ts'
import { bootProperties, mappingProblems } from './common/common-properties.ts'

/** What is copied from the instance that `InstanceId` names. */
export const COPIED = ['ImageId', 'InstanceType', 'KeyName', 'SecurityGroups']

async function copyOf(context: HookContext, id: string): Promise<Term> {
  const found = objectIn((await context.cloud.api('compute', context).get(['servers', id])).server)
  const flavor = objectIn(found.flavor)
  return fromPlain({
    ImageId: textOf(objectIn(found.image).id),
    // From microversion 2.47 on, Nova gives the flavor's name in place of its id.
    InstanceType: flavor.id ?? flavor.original_name,
    KeyName: textOf(found.key_name),
    SecurityGroups: [...new Set(objectsIn(found.security_groups).map(({ name }) => name))],
  })
}

/** The properties of an instance that is made from a launch configuration. */
export function launchProperties({ terms, data }: Pick<PeerResource, 'terms' | 'data'>): TermDict {
  const own = [...terms].filter(([name]) => name !== 'InstanceId')
  return new Map([...(entries(data.get('copied') ?? null) ?? []), ...own])
}

export const launchConfiguration = objectType({
  name: 'AWS::AutoScaling::LaunchConfiguration',
  summary: "What a group's instances are made from. Its `Metadata` becomes theirs.",
  holdsData: false,
  properties: {
    ImageId: string('The image to boot from.').custom('glance.image'),
    InstanceType: string('The flavor.').custom('nova.flavor'),
    InstanceId: reference('nova.server', 'A server whose image, flavor, key and security groups are the defaults.'),
    SecurityGroups: list('Names or ids of security groups.'),
    ...bootProperties,
  },
  attributes: {},
  validate(_, terms) {
    const complete =
      isGiven(terms.get('InstanceId')) || ['ImageId', 'InstanceType'].every((name) => isGiven(terms.get(name)))
    return [
      ...mappingProblems(terms),
      ...(complete ? [] : [{ message: 'give ImageId and InstanceType, or InstanceId' }]),
    ]
  },
  async prepare(context) {
    const { InstanceId: id, ImageId: image } = context.properties
    const copied = id ? await copyOf(context, id) : null
    if (!image && !entries(copied)?.get('ImageId')) {
      throw new Failure('Template', `server ${id} boots from a volume, so it has no image to copy`, {
        property: 'InstanceId',
      })
    }
    return { copied }
  },
  create: ({ physicalName }) => Promise.resolve(physicalName),
  delete: () => Promise.resolve(),
  read({ data }) {
    const copied = reveal(data.get('copied') ?? null)
    return Promise.resolve(isDict(copied) ? copied : new Map())
  },
})
