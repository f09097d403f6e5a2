import { type CloudOptions, optionError, required } from './options.ts'

const MAY_BE_SECRET = /password|secret|token|key/

/** openstacksdk replaces `{region_name}`, or the name of any other option in braces, by its value. */
export function urlOption(options: CloudOptions, name: string): URL {
  const text = required(options, name).replaceAll(/\{(\w+)\}/g, (_, other: string) => {
    const value = MAY_BE_SECRET.test(other) ? undefined : options.get(other)
    if (value !== undefined) return value
    if (other === 'region_name') throw optionError(options, name, 'depends on the region; set spec.cloud.region')
    throw optionError(options, name, `has {${other}}, which is not set or may not be part of a URL`)
  })
  const url = URL.parse(text)
  if (!url || !['http:', 'https:'].includes(url.protocol))
    throw optionError(options, name, 'must be a URL that starts with https://')
  if (url.username || url.password) throw optionError(options, name, 'must not contain a user name or password')
  return url
}

/** A URL to which paths are added, in one spelling and without a final slash. */
export function baseUrlOption(options: CloudOptions, name: string): string {
  const url = urlOption(options, name)
  url.hostname = url.hostname.replace(/\.$/, '')
  return url.origin + url.pathname.replaceAll(/\/+/g, '/').replace(/\/$/, '')
}
