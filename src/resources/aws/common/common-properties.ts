import { entries, items } from '../../../engine/resource/coerce.ts'
import type { PropertyProblem } from '../../../engine/resource/resource-type.ts'
import { boolean, listOf, map, number, type Properties, record, string } from '../../../engine/resource/schema.ts'
import { str } from '../../../hot/value/python.ts'
import type { TermDict, Value } from '../../../hot/value/value.ts'
import { isGiven } from '../../common/property-rules.ts'

export const NO_EQUIVALENT = 'OpenStack has no equivalent of this property, and Heat refuses it too; remove it.'

const pair = { Key: string('The key.').required(), Value: string('The value.').required() }
export type Pairs = readonly Properties<typeof pair>[]

export function pairs(description: string): ReturnType<typeof listOf<Properties<typeof pair> | undefined>> {
  return listOf(description, record('A key and its value.', pair))
}

export function asMap(list: Pairs = []): Map<string, string> {
  return new Map(list.map(({ Key, Value }) => [Key, Value]))
}

const LONGEST_TAG = 255

export const neutronTags = pairs(`Become the Neutron tags \`Key=Value\`, each cut to ${LONGEST_TAG} characters.`)

/** Heat takes any tags, since it never sends them. Neutron refuses one that is repeated or too long. */
export function asNeutronTags(list: Pairs = []): string[] | undefined {
  const tags = list.map(({ Key, Value }) => Array.from(`${Key}=${Value}`).slice(0, LONGEST_TAG).join(''))
  return tags.length > 0 ? [...new Set(tags)] : undefined
}

export function asStrings(list: readonly Value[] = []): string[] {
  return list.map(str)
}

const ebs = record('The volume to make.', {
  SnapshotId: string('The Cinder snapshot to make it from. Required.').custom('cinder.snapshot'),
  VolumeSize: string("Its size in GiB. By default, the snapshot's."),
  DeleteOnTermination: boolean('Whether it is deleted with the instance.').default(true),
  Iops: number('Provisioned operations a second.').unsupported(NO_EQUIVALENT),
  VolumeType: string('The kind of EBS volume.').unsupported(NO_EQUIVALENT),
})

/** What an instance and a launch configuration both have. */
export const bootProperties = {
  KeyName: string('The key pair whose public key the guest gets.').custom('nova.keypair'),
  UserData: string('The script that the guest runs on first boot, wrapped for cloud-init and cfn-init.'),
  KernelId: string('A kernel image.').unsupported(NO_EQUIVALENT),
  RamDiskId: string('A RAM disk image.').unsupported(NO_EQUIVALENT),
  NovaSchedulerHints: pairs('Hints for the scheduler. A key that is repeated gives a list.'),
  BlockDeviceMappings: listOf(
    'Volumes to make from snapshots, and boot with.',
    record('One volume.', {
      DeviceName: string('The device in the guest; `vda` is the one to boot from.').required(),
      Ebs: ebs,
      NoDevice: map("Takes one of the image's devices away.").unsupported(NO_EQUIVALENT),
      VirtualName: string('An instance store volume.').unsupported(NO_EQUIVALENT),
    }),
  ),
}

export function mappingProblems(terms: TermDict): PropertyProblem[] {
  const property = 'BlockDeviceMappings'
  return (items(terms.get(property) ?? []) ?? []).flatMap((mapping, index) => {
    const fields = entries(mapping)
    const volume = fields && entries(fields.get('Ebs') ?? new Map())
    const lacking = volume && !isGiven(volume.get('SnapshotId'))
    return lacking ? [{ property, message: `${property}[${index}] needs Ebs, with a SnapshotId` }] : []
  })
}
