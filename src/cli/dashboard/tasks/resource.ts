import { z } from 'zod'
import { readAttributes } from '../../../client/inspect/attributes.ts'
import { maskedRecord } from '../../../client/text/masked.ts'
import { isWithin } from '../../../engine/model/path.ts'
import { catalogue } from '../../../resources/catalogue.ts'
import { isoTime } from '../../terminal/time.ts'
import { stackName, task } from '../session/task.ts'
import { namedTexts } from '../session/values.ts'

const EVENTS_SHOWN = 50

const resourcePath = stackName.extend({ path: z.string() })

export const resource = task(resourcePath, async (session, { path, ...name }) => {
  const { state, events, whyNoState } = await session.details(name)
  const stored = state?.resource(path)
  const named = await state?.namedProperties(path, catalogue)
  return {
    whyNoState,
    builtinType: stored && catalogue.types.has(stored.builtinType) ? stored.builtinType : undefined,
    created: isoTime(stored?.createdAt),
    updated: isoTime(stored?.updatedAt),
    ownership: stored?.ownership,
    deletionPolicy: stored?.deletionPolicy,
    properties: namedTexts(named && maskedRecord(named.properties)).filter(([, text]) => text !== 'null'),
    ids: namedTexts(named && maskedRecord(named.ids)),
    events: events.filter((event) => event.path !== undefined && isWithin(event.path, path)).slice(-EVENTS_SHOWN),
  }
})

/** It is a task of its own because it asks the cloud. */
export const resourceAttributes = task(resourcePath, async (session, { path, ...name }) => {
  const details = await session.details(name)
  if (!details.state) return { values: [], notes: [] }
  const { values, notes } = await readAttributes({ cluster: session.in(name), details, path, more: [] })
  return { values: namedTexts(values), notes }
})
