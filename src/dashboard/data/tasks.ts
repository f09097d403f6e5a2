import { useEffect, useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { Tasks } from '../../cli/dashboard/task-table.ts'
import { BASE } from './urls.ts'

type TaskName = keyof Tasks
export type InputOf<Name extends TaskName> = Parameters<Tasks[Name]['run']>[1]
export type OutputOf<Name extends TaskName> = Awaited<ReturnType<Tasks[Name]['run']>>

export class TaskError extends Error {
  /** HTTP's, or 0 if no answer came. */
  readonly status: number

  constructor(status: number, message: string) {
    super(message)
    this.status = status
  }
}

export function asTaskError(error: unknown): TaskError {
  return error instanceof TaskError ? error : new TaskError(500, error instanceof Error ? error.message : String(error))
}

/** Throws TaskError. */
export async function call<Name extends TaskName>(name: Name, input: InputOf<Name>): Promise<OutputOf<Name>> {
  const request = { method: 'POST', headers: { 'content-type': 'application/json' }, body: JSON.stringify(input) }
  const response = await fetch(`${BASE}/api/${name}`, request).catch(() => {
    throw new TaskError(0, 'kubectl heat dashboard does not answer')
  })
  if (response.ok) return (await response.json()) as OutputOf<Name>
  const isJson = response.headers.get('content-type')?.includes('json')
  throw new TaskError(response.status, isJson ? ((await response.json()) as Error).message : await response.text())
}

export interface Query<T> {
  /** The last answer, which stays while a newer one is asked for. */
  readonly data?: T
  readonly error?: TaskError
  readonly reload: () => void
}

/**
 * Asks again whenever `version` changes: one request at a time, and resting as long as the last one took. It does not if
 * `versionOf` says that the last answer is of that version already.
 */
export function useTask<Name extends TaskName>(
  name: Name,
  input: InputOf<Name> | undefined,
  version?: unknown,
  versionOf?: (data: OutputOf<Name>) => unknown,
): Query<OutputOf<Name>> {
  const key = JSON.stringify([name, input])
  const [result, setResult] = useState<{ key: string; data?: OutputOf<Name>; error?: TaskError }>()
  const wanted = useRef<{ key: string; version: unknown }>()
  wanted.current = { key, version }
  useEffect(() => () => (wanted.current = undefined), [])

  const reload = useMemo(() => {
    let [isBusy, isDue] = [false, false]
    let last: { data?: OutputOf<Name>; error?: TaskError } = {}
    const isCurrent = (): boolean =>
      last.data !== undefined && versionOf !== undefined && versionOf(last.data) === wanted.current?.version
    const run = async (given: InputOf<Name>): Promise<void> => {
      for (isBusy = true; isDue && wanted.current?.key === key && !isCurrent();) {
        isDue = false
        const began = performance.now()
        last = await call(name, given).then(
          (data) => ({ data }),
          (error: unknown) => ({ error: asTaskError(error) }),
        )
        if (wanted.current?.key === key)
          setResult((old) => ({ key, data: old?.key === key ? old.data : undefined, ...last }))
        await new Promise((resolve) => setTimeout(resolve, Math.min(performance.now() - began, 2000)))
      }
      isBusy = false
    }
    return (): void => {
      isDue = true
      if (!isBusy && input !== undefined) void run(input)
    }
  }, [key])
  useLayoutEffect(reload, [reload, version])
  return { ...(result?.key === key && result), reload }
}

/** A number that goes up at this interval. */
export function useTicks(millis: number): number {
  const [ticks, setTicks] = useState(0)
  useEffect(() => {
    const timer = setInterval(() => document.hidden || setTicks((count) => count + 1), millis)
    return () => clearInterval(timer)
  }, [millis])
  return ticks
}
