import { Failure } from '../../../engine/model/failure.ts'
import { isBusy, readServer } from '../../clients/nova.ts'
import { createOnTheSide } from '../../common/create-on-the-side.ts'
import { interfacesOf, servingPorts } from './port-matching.ts'
import { storedSettings } from './port-settings.ts'
import { attachedPorts, createOwnPort, deletePort, ownPorts, type Port } from './ports.ts'
import type { NetworkEntry, ServerContext } from './schema.ts'

/** Data key: the request for a port has been sent, or is about to be, and its outcome is not stored. */
const PORT_REQUEST = 'portRequest'

/** Makes a port for a server that exists. The engine knows nothing of this request, so it is stored first. */
export async function requestPort(context: ServerContext, entry: NetworkEntry, index: number): Promise<Port> {
  await context.save({ [PORT_REQUEST]: true })
  try {
    const port = await createOnTheSide(context, () => createOwnPort(context, entry, index))
    await context.save({ [PORT_REQUEST]: undefined })
    return port
  } catch (error) {
    if (error instanceof Failure) await context.save({ [PORT_REQUEST]: undefined })
    throw error
  }
}

/** Has the engine search for the port of a request that a crash or a cancel left without an answer. */
export async function noteLostPortRequest(context: ServerContext): Promise<void> {
  if (context.duplicate || !context.data.has(PORT_REQUEST)) return
  context.expectLateCreate()
  await context.save({ [PORT_REQUEST]: undefined })
}

/** Deletes the server's unattached ports, but for those that an interface lacks, which may be unplugged only for a while. */
export async function deleteLatePorts(context: ServerContext): Promise<void> {
  const spare = (await ownPorts(context)).filter((port) => !port.device_id && !storedSettings(context, port))
  if (spare.length === 0) return
  const server = await readServer(context, context.id)
  // Nova may be about to plug one in.
  if (server && isBusy(server)) return
  const entries = server ? interfacesOf(context.properties) : []
  const serving = servingPorts(context, entries, await attachedPorts(context))
  const lacking = entries.filter((entry) => !serving.has(entry))
  const needed = new Set(servingPorts(context, lacking, spare).values())
  for (const port of spare) if (!needed.has(port)) await deletePort(context, port.id)
}
