import type { Health } from '../../engine/resource/resource-type.ts'

/** Takes, for each property that was compared, whether it differs. */
export function healthFrom(differences: Readonly<Record<string, boolean>>, stopped?: string): Health {
  const properties = Object.keys(differences).filter((name) => differences[name])
  return properties.length > 0 ? { kind: 'changed', properties, stopped } : { kind: 'ok', stopped }
}
