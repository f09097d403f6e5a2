import { unescape } from 'node:querystring'
import { z } from 'zod'
import { parseJson } from '../../kube/json.ts'
import type { Caller } from '../identity/caller.ts'
import { taskDeadline, type WorkerContext } from './context.ts'

/** The most that is read of a report, so that a deployment with it still fits in its Secret. */
const LONGEST_REPORT = 512 * 1024
const fieldsSchema = z.record(z.string(), z.unknown())

export interface ReportRequest {
  readonly caller: Caller
  /** The temporary URL that the agent was given. */
  readonly url: string
}

/** What an agent has put in Swift. `problem` says why it cannot be used. */
export type AgentReport = { readonly time: number } & (
  | { readonly fields: Readonly<Record<string, unknown>> }
  | { readonly problem: string }
)

/**
 * Undefined while the object is empty or missing. Only the names of the container and the object are taken from the URL,
 * and they are read from the caller's own Swift account. Throws Failure.
 */
export async function readAgentReport(
  context: WorkerContext,
  { caller, url }: ReportRequest,
): Promise<AgentReport | undefined> {
  const path =
    URL.parse(url)
      ?.pathname.split('/')
      .slice(-2)
      .map((name) => unescape(name)) ?? []
  if (path.length < 2 || path.includes('')) return undefined
  const signal = taskDeadline()
  const { cloud } = await context.accessOf(caller).connect(signal)
  const swift = cloud.api('object-store', { signal, forceSignal: signal })
  const headers = await swift.head(path)
  const bytes = Number(headers?.['content-length'] ?? 0)
  if (bytes === 0) return undefined
  const time = Date.parse(headers?.['last-modified'] ?? '') || Date.now()
  if (bytes > LONGEST_REPORT) return { time, problem: `The agent's report has more than ${LONGEST_REPORT} bytes.` }
  const fields = fieldsSchema.safeParse(parseJson((await swift.raw('GET', path)).text)).data
  return fields ? { time, fields } : { time, problem: "The agent's report is not a JSON object." }
}
