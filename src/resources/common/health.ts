import type { Difference, Health } from '../../engine/resource/resource-type.ts'

/** Takes, for each property that was compared, how it differs, or false. */
export function healthFrom(compared: Readonly<Record<string, Difference | false>>, stopped?: string): Health {
  const differing = Object.entries(compared).flatMap(([name, difference]) =>
    difference ? [[name, difference] as const] : [],
  )
  if (differing.length === 0) return { kind: 'ok', stopped }
  return { kind: 'changed', properties: differing.map(([name]) => name), values: new Map(differing), stopped }
}
