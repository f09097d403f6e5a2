import type { Rig } from './rig.ts'

const COLLECTIONS = ['/apis/heatstack.dev/v1/heatstacks', '/api/v1/secrets', '/api/v1/events']

/** The name of every HeatStack, Secret and Event, by its uid and version. */
async function versions(rig: Rig): Promise<Map<string, string>> {
  const objects = (await Promise.all(COLLECTIONS.map((path) => rig.client.select(path, '')))).flat()
  return new Map(objects.map(({ metadata: { uid, resourceVersion, name } }) => [`${uid} ${resourceVersion}`, name]))
}

/** How many objects are created or changed, apart from those whose names have `except` in them. */
export async function writesDuring(rig: Rig, work: () => Promise<void>, except?: string): Promise<number> {
  const before = await versions(rig)
  await work()
  const written = [...(await versions(rig))].filter(([version]) => !before.has(version))
  return written.filter(([, name]) => except === undefined || !name.includes(except)).length
}
