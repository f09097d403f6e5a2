import { expect, test } from 'vitest'
import { volume } from '../../../../src/resources/cinder/volume.ts'
import { checked, LATER, verdict } from '../nova/checked.ts'

test.for<[object, string]>([
  [{}, 'size is required'],
  [{ image: 'cirros' }, 'size is required'],
  [{ size: 1, imageRef: 'cirros', snapshot_id: 's' }, 'one source, not image and snapshot_id'],
])('a volume with %j is refused', ([given, message]) => {
  expect(() => checked(volume, given)).toThrow(message)
})

test.for<object>([{ size: LATER }, { snapshot_id: 's' }, { source_volid: LATER }, { backup_id: 'b', image: 'cirros' }])(
  'a volume with %j needs no more',
  (given) => expect(() => checked(volume, given)).not.toThrow(),
)

test('growing cannot be undone, shrinking is refused, and another backup overwrites the data', () => {
  expect(verdict(volume, { size: 2 }, { size: 3 })).toEqual({ action: 'update', irreversible: ['size'] })
  expect(verdict(volume, { size: 2 }, { size: 1 })).toMatchObject({
    action: 'refuse',
    message: expect.stringContaining('Shrinking volume is not supported'),
  })
  expect(verdict(volume, { size: 2 }, { backup_id: 'b' })).toEqual({ action: 'rebuild', because: ['backup_id'] })
  expect(verdict(volume, { size: 2, backup_id: 'b' }, { backup_id: null })).toBeUndefined()
})
