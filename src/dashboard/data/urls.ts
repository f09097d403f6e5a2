import { useEffect } from 'preact/hooks'
import { navigate, useSearch } from 'wouter-preact/use-browser-location'

/** The token, which is the first step of every path. */
export const BASE = `/${location.pathname.split('/')[1]}`

export interface StackName {
  readonly namespace: string
  readonly name: string
}

export function stackUrl({ namespace, name }: StackName, tab = '', query: Record<string, string> = {}): string {
  const search = new URLSearchParams(query).toString()
  return `/stacks/${encodeURIComponent(namespace)}/${encodeURIComponent(name)}${tab && `/${tab}`}${search && `?${search}`}`
}

/** This page, with one parameter of its query changed. It is relative to `BASE`. */
export function urlWith(name: string, value: string): string {
  const url = new URL(location.href)
  if (value === '') url.searchParams.delete(name)
  else url.searchParams.set(name, value)
  return url.pathname.slice(BASE.length) + url.search
}

/** State that is kept in the URL's query. It is empty if absent. */
export function useParameter(name: string): [string, (value: string) => void] {
  const value = new URLSearchParams(useSearch()).get(name) ?? ''
  return [value, (next) => navigate(BASE + urlWith(name, next), { replace: true })]
}

export function useTitle(title: string): void {
  useEffect(() => void (document.title = `${title} · HeatStack`), [title])
}
