import { filtered, listReply } from '../paging.ts'
import { type ApiCall, refuse, type Reply, type Routes } from '../service.ts'
import type { Stored } from '../tables/cinder.ts'

const NOT_FILTERS = new Set(['limit', 'marker', 'sort', 'all_tenants'])

/** The brief and the detailed list of a collection, newest first. */
export function listRoutes<T extends Stored>(
  key: string,
  rows: (call: ApiCall) => T[],
  filters: readonly (keyof T & string)[],
  show: (call: ApiCall, row: T) => object,
): Routes {
  const list = (call: ApiCall, view: (row: T) => object): Reply => {
    const asked = [...call.url.searchParams.keys()].filter((name) => !NOT_FILTERS.has(name))
    // Like the lab, this cloud has enabled no filters, which is an error only from 3.31 on.
    if (asked.length > 0 && call.minor >= 31)
      refuse(400, `Invalid filters ${asked.join(',')} are found in query options.`)
    return listReply(call, key, filtered(call, rows(call), filters).toReversed(), view)
  }
  return {
    [`GET ${key}`]: (call) => list(call, ({ id, name }) => ({ id, name })),
    [`GET ${key}/detail`]: (call) => list(call, (row) => show(call, row)),
  }
}
