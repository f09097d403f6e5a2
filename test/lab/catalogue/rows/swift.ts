import { expect } from 'vitest'
import { api } from '../../../../testbed/cloud/cloud.ts'
import { type Row, unique } from '../row.ts'

const name = unique('pictures é')

export const rows: Row[] = [
  {
    type: 'OS::Swift::Container',
    properties: {
      name,
      'X-Container-Read': '.referrer:*, .rlistings',
      'X-Container-Meta': {
        Web_Index: 'index.html',
        Owner: 'Zoë ☃',
        Count: 3,
        'Web-Listings': 'yes',
        'Access-Control-Allow-Origin': '*',
        'Quota-Bytes': 1000,
      },
      'X-Account-Meta': { Catalogue: 'yes' },
    },
    update: { 'X-Container-Read': undefined, 'X-Container-Meta': { Owner: 'nobody' }, PurgeOnDelete: true },
    replace: { name: unique('albums') },
    attributes: {
      DomainName: '127.0.0.1',
      RootURL: expect.stringMatching(/\/v1\/AUTH_\w+$/),
      WebsiteURL: expect.stringContaining(encodeURIComponent(name)),
      ObjectCount: '0',
      BytesUsed: '0',
      HeadContainer: { 'x-container-read': '.r:*,.rlistings', 'x-container-meta-owner': 'Zoë ☃' },
    },
    updated: { show: expect.not.objectContaining({ 'x-container-meta-count': '3' }) },
    async check(cloud, { subject }, stage) {
      if (stage !== 'updated') return
      const swift = api(cloud, 'object-store')
      expect(Object.keys((await swift.head([subject!]))!).filter((header) => /listings|origin/.test(header))).toEqual(
        [],
      )
      await swift.raw('PUT', [subject!, 'a folder/to purge?'])
    },
  },
]
