import type { ServiceRules } from '../rules.ts'

function seeded(name: string, group: string): { uuid: string; name: string }[] {
  return [0, 1].map((index) => ({ uuid: `00000000-0000-4000-${group}-00000000000${index}`, name: `${name}-${index}` }))
}

export const ironic: ServiceRules = {
  collections: {
    nodes: { idField: 'uuid', seeded: seeded('node', '8000') },
    portgroups: { idField: 'uuid', seeded: seeded('bond', '9000') },
    ports: { unique: ['address'] },
  },
}
