import type { Settings } from '../../src/openstack/config/schema.ts'
import { readSettings } from '../../src/openstack/config/settings.ts'
import { catalogue } from '../../src/resources/catalogue.ts'

/** The settings in a Secret that needs no profile from a URL. */
export function settingsOf(keys: Record<string, string>, choice: { name?: string; region?: string } = {}): Settings {
  const settings = readSettings({ keys: new Map(Object.entries(keys)), ...choice }, catalogue.endpoints)
  if ('profileURL' in settings) throw new Error(`The settings need ${settings.profileURL}`)
  return settings
}
