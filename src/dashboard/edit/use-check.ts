import { useEffect, useState } from 'preact/hooks'
import type { Draft } from '../../cli/dashboard/drafts/draft.ts'
import { asTaskError, call, type OutputOf } from '../data/tasks.ts'
import { fromBase64, readFrom, type Sources } from './sources.ts'

const TYPING_MILLIS = 350

export type Check = Omit<OutputOf<'checkDraft'>, 'fetched'>

/** Has a draft validated once typing pauses. Files that turn out to be needed are given to `add`, which changes the draft. */
export function useCheck(
  draft: Draft,
  folder: Sources['folder'],
  add: (files: readonly (readonly [string, Uint8Array])[]) => void,
): { readonly check?: Check; readonly isCurrent: boolean } {
  const key = JSON.stringify(draft)
  const [result, setResult] = useState<{ key: string; check: Check }>()
  useEffect(() => {
    let isWanted = true
    const run = async (): Promise<void> => {
      const { fetched, ...check } = await call('checkDraft', draft)
      const found = [
        ...fetched.map(({ path, base64 }) => [path, fromBase64(base64)] as const),
        ...(await readFrom(folder, check.missing)),
      ]
      if (!isWanted) return
      if (found.length > 0) add(found)
      // While the text does not parse, the form stays as it was.
      else setResult((old) => ({ key, check: { ...check, form: check.form ?? old?.check.form } }))
    }
    const fail = (error: unknown): void => {
      const check = { errors: [{ message: asTaskError(error).message }], warnings: [], missing: [] }
      if (isWanted) setResult((old) => ({ key, check: { ...check, form: old?.check.form } }))
    }
    const timer = setTimeout(() => void run().catch(fail), result ? TYPING_MILLIS : 0)
    return () => {
      isWanted = false
      clearTimeout(timer)
    }
  }, [key, folder])
  return { check: result?.check, isCurrent: result?.key === key }
}
