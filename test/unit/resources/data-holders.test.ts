import { expect, test } from 'vitest'
import { catalogue } from '../../../src/resources/catalogue.ts'

const typesWith = (flag: 'holdsData' | 'hasDisks') =>
  [...catalogue.types]
    .flatMap(([name, type]) => (type.kind === 'object' && type[flag] ? name : []))
    .filter((name) => /^(AWS|OS::(Nova|Cinder|Glance|Heat))::/.test(name))
    .toSorted()

test('volumes and buckets hold data, and servers have disks, under each of their names', () => {
  expect(typesWith('holdsData')).toEqual(['AWS::EC2::Volume', 'AWS::S3::Bucket', 'OS::Cinder::Volume'])
  expect(typesWith('hasDisks')).toEqual(['AWS::EC2::Instance', 'OS::Nova::Server'])
})

test('every type with objects in the cloud says whether it holds data', () => {
  const silent = [...catalogue.types].filter(
    ([, type]) => type.kind === 'object' && !type.cloudless && type.holdsData === undefined,
  )
  expect(silent.map(([name]) => name)).toEqual([])
})
