import type { UrlPath } from '../cloud/cloud.ts'

/** A web server in front may refuse an encoded slash. A URL cannot keep an empty segment, or one of dots. */
export function objectPath(container: string, name: string): UrlPath {
  const segments = name.split('/')
  return [container, ...(segments.some((segment) => /^\.{0,2}$/.test(segment)) ? [name] : segments)]
}
