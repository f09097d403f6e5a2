import { expect } from 'vitest'
import { type Row, unique } from '../row.ts'

const email = 'admin@example.org'
const name = `${unique('records')}.example.`
const base = { zone: { type: 'OS::Designate::Zone', properties: { name, email } } }
const zone = { get_param: 'zone' }
const LONG = 'x'.repeat(160)

export const rows: Row[] = [
  {
    type: 'OS::Designate::Zone',
    properties: { name: `${unique('short')}.example.`, email },
    update: { description: 'Short' },
  },
  {
    type: 'OS::Designate::Zone',
    title: 'has no room for a marker',
    around: { marked: { type: 'OS::Designate::Zone', properties: { name: `${unique('marked')}.example.`, email } } },
    properties: { name: `${unique('Zone')}.example.`, email, description: LONG },
    update: { ttl: 60, email: 'dns@example.org', description: undefined },
    replace: { attributes: { tier: 'gold' } },
    attributes: { serial: expect.any(Number), show: { description: LONG, status: 'ACTIVE' } },
    updated: { show: { ttl: 60, email: 'dns@example.org', description: '' } },
  },
  {
    type: 'OS::Designate::RecordSet',
    base,
    properties: { zone: name, name: 'www', type: 'A', records: ['192.0.2.1', '192.0.2.2'], ttl: 60 },
    update: { records: ['192.0.2.3'], ttl: undefined, description: 'Web' },
    replace: { type: 'CNAME', records: ['example.org.'] },
    attributes: { show: { name: `www.${name}`, ttl: 60 } },
    updated: { show: { records: ['192.0.2.3'], ttl: null, description: 'Web' } },
  },
  {
    type: 'OS::Designate::RecordSet',
    title: 'has no room for a marker, like its neighbour',
    base,
    around: {
      neighbour: {
        type: 'OS::Designate::RecordSet',
        properties: { zone, name: 'other', type: 'A', records: ['192.0.2.1'], description: LONG },
      },
    },
    properties: { zone, name: 'long', type: 'A', records: ['192.0.2.1'], description: LONG },
  },
  ...Object.entries({
    CAA: '0 issue ca.example.org',
    CERT: '1 1 255 KR1L0GbocaIOOim1+qdHtOSrDcOsGiI2NCcxuX2/Tqc=',
    NAPTR: '1 1 S SIP+D2U !^.*$!sip:help@example.org! _sip._udp.example.org.',
  }).map(([type, record]) => ({
    type: 'OS::Designate::RecordSet',
    title: `holds a ${type} record`,
    base,
    properties: { zone, type, records: [record] },
    attributes: { show: { type } },
  })),
]
