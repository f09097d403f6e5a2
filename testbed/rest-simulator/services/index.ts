import type { ServiceRules } from '../rules.ts'
import { barbican } from './barbican.ts'
import { blazar } from './blazar.ts'
import { cinder } from './cinder.ts'
import { glance } from './glance.ts'
import { ironic } from './ironic.ts'
import { keystone } from './keystone.ts'
import { magnum } from './magnum.ts'
import { manila } from './manila.ts'
import { mistral } from './mistral.ts'
import { neutron } from './neutron.ts'
import { nova } from './nova.ts'
import { octavia } from './octavia.ts'
import { swift } from './swift.ts'
import { trove } from './trove.ts'
import { zaqar } from './zaqar.ts'
import { zun } from './zun.ts'

/** By the service's name in the catalogue. A service whose declarations say enough needs no entry. */
export const SERVICE_RULES: Readonly<Record<string, ServiceRules>> = {
  identity: keystone,
  compute: nova,
  network: neutron,
  volume: cinder,
  image: glance,
  'load-balancer': octavia,
  share: manila,
  'key-manager': barbican,
  'object-store': swift,
  'container-infra': magnum,
  database: trove,
  reservation: blazar,
  container: zun,
  baremetal: ironic,
  workflow: mistral,
  messaging: zaqar,
  alarming: { collections: { alarms: { idField: 'alarm_id', unique: ['name'] } } },
  dns: { collections: { zones: { unique: ['name'] }, 'zones/:/recordsets': { unique: ['name', 'type'] } } },
}
