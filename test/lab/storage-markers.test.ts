import { expect, test } from 'vitest'
import { attr, expectStatus, onCloud, resource } from '../unit/resources/nova/on-cloud.ts'

/** Cinder and Manila take 255 characters, and the marker takes 70 of them. */
const LENGTHS = [255, 186, 185]

test.concurrent.for([
  ['Cinder::Volume', 'demo', () => ({ size: 1 })],
  ['Cinder::VolumeType', 'admin', (name: string) => ({ name, is_public: false })],
  ['Manila::Share', 'demo', () => ({ share_protocol: 'NFS', size: 1, share_type: 'default' })],
  ['Manila::ShareNetwork', 'demo', () => ({})],
  ['Manila::SecurityService', 'demo', () => ({ type: 'ldap' })],
] as const)(
  '%s keeps a description that just has room for the marker, or has none',
  async ([type, project, more], context) => {
    const { stack, name } = await onCloud(context, project)
    for (const length of LENGTHS) {
      const description = 'é'.repeat(length)
      const view = await stack.apply({
        resources: { subject: resource(type, { ...more(name), description }) },
        outputs: { shown: attr('subject', 'show', 'description') },
      })
      expectStatus(view, length === 255 ? 'CREATE_COMPLETE' : 'UPDATE_COMPLETE')
      expect(stack.outputs.shown).toBe(description)
      expect(await stack.drift()).toEqual([])
    }
  },
)
