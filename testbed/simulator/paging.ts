import { type ApiCall, ok, refuse, type Reply } from './service.ts'

const LARGEST_PAGE = 1000

export function pageOf<T extends { readonly id: string }>(url: URL, rows: readonly T[]): { rows: T[]; next?: URL } {
  const marker = url.searchParams.get('marker')
  const start = marker === null ? 0 : rows.findIndex(({ id }) => id === marker) + 1
  if (marker !== null && start === 0) refuse(400, `marker [${marker}] not found`)
  const limit = Math.min(Number(url.searchParams.get('limit')) || LARGEST_PAGE, LARGEST_PAGE)
  const page = rows.slice(start, start + limit)
  if (page.length < limit) return { rows: page }
  const next = new URL(url)
  next.searchParams.set('marker', page.at(-1)?.id ?? '')
  return { rows: page, next }
}

/** One page of a list, as Nova, Neutron and Cinder give it. */
export function listReply<T extends { readonly id: string }>(
  { url }: ApiCall,
  key: string,
  all: readonly T[],
  show: (row: T) => object,
): Reply {
  const { rows, next } = pageOf(url, all)
  return ok({ [key]: rows.map(show), [`${key}_links`]: next && [{ rel: 'next', href: next.href }] })
}

/** The rows whose fields equal each of these parameters that the request has. */
export function filtered<T>({ url }: ApiCall, rows: readonly T[], fields: readonly (keyof T & string)[]): T[] {
  const asked = fields.filter((field) => url.searchParams.has(field))
  return rows.filter((row) => asked.every((field) => row[field] === url.searchParams.get(field)))
}
