import { randomUUID } from 'node:crypto'
import { filtered, listReply } from '../paging.ts'
import type { ApiCall, Routes } from '../service.ts'
import { timestamp } from '../simulation.ts'
import type { Volume } from '../tables/cinder.ts'

/** Cinder keeps the reason for a failure apart from the volume. */
export function failToSchedule({ simulation, requestId }: ApiCall, volume: Volume): void {
  volume.status = 'error'
  const message = {
    id: randomUUID(),
    project_id: volume.project_id,
    resource_uuid: volume.id,
    event_id: 'VOLUME_VOLUME_001_003',
    user_message: 'schedule allocate volume:Could not find any available weighted backend.',
    request_id: requestId,
    created_at: timestamp(),
  }
  simulation.explain(() => simulation.cinder.messages.add(message))
}

export const messageRoutes: Routes = {
  'GET messages'(call) {
    const own = call.simulation.cinder.messages.where('project_id', call.who.projectId)
    return listReply(call, 'messages', filtered(call, own, ['resource_uuid']), (message) => message)
  },
}
