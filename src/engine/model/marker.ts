import { createHash } from 'node:crypto'

/**
 * A marker is `<key>_<stack><path><holder>`. The key is random and belongs to one object. The stack and the path are
 * digests. The holder is random, and tells apart two states of stacks with one identity. A `memberTag` follows
 * for each scaling group around the object. State format 1 used the key alone.
 */
const MARKER = /^([\da-z-]+)_([\da-z]{8})([\da-z]{8})([\da-z]{4})(?:_[\da-z]{16})*$/
/** As Heat's, and ours. */
const MEMBER_NAME = /^[\da-z]{12}$/

export interface MarkerParts {
  readonly key: string
  readonly stack?: string
  readonly path?: string
  readonly holder?: string
}

function digest(text: string, length: number): string {
  const number = createHash('sha256').update(text).digest().readBigUInt64BE()
  return number.toString(36).padStart(length, '0').slice(-length)
}

/** Stands for a stack in markers, without showing its name. */
export function stackDigest(cluster: string, namespace: string, name: string): string {
  return digest(JSON.stringify([cluster, namespace, name]), 8)
}

export function pathDigest(stack: string, path: string): string {
  return digest(`${stack} ${path}`, 8)
}

/** `stack` is a `stackDigest`, and `holder` any random text. */
export function formatMarker(key: string, stack: string, path: string, holder: string): string {
  return `${key}_${stack}${pathDigest(stack, path)}${digest(holder, 4)}`
}

export function parseMarker(marker: string): MarkerParts {
  const [, key = marker, stack, path, holder] = MARKER.exec(marker) ?? []
  return { key, stack, path, holder }
}

/** Whether both were made for the same path of stacks with the same identity. */
export function marksSamePath(a: string, b: string): boolean {
  const [first, second] = [parseMarker(a), parseMarker(b)]
  return first.stack !== undefined && first.stack === second.stack && first.path === second.path
}

/** No template tells the names of a scaling group's members, so markers do. They are random, and show nothing. */
export function memberTag(stack: string, groupPath: string, member: string): string {
  return MEMBER_NAME.test(member) ? `_${digest(`${stack} ${groupPath}`, 4)}${member}` : ''
}

/** The member of this scaling group that the marker's object is, or is in. */
export function membersOf(marker: string, stack: string, groupPath: string): string[] {
  const tags = marker.split('_').slice(2)
  return tags.filter((tag) => `_${tag}` === memberTag(stack, groupPath, tag.slice(-12))).map((tag) => tag.slice(-12))
}

/**
 * Takes the place of the marker on a retained object that another state may still list. That state would take an object
 * with no marker for its own. The note names no owner, so any stack may adopt the object.
 */
export function retentionNote(stack: string): string {
  return `retained-${stack}`
}

export function isRetentionNote(marker: string | undefined): boolean {
  return /^retained-[\da-z]{8}$/.test(marker ?? '')
}

/** Stands for the marker of an object that is taken from another state and has none. It is never written. */
export const NO_MARKER = 'none'

function checkDigits(stack: string, random: string): string {
  return createHash('sha256').update(`${stack} ${random}`).digest('hex').slice(0, 5)
}

/** A generated name ends in the last 12 digits of the key. Five of them are a digest of the stack and the other seven. */
export function keyWithIdentity(uuid: string, stack: string): string {
  return uuid.slice(0, -5) + checkDigits(stack, uuid.slice(-12, -5))
}

/** Whether a stack with this identity generated the name. */
export function isGeneratedBy(stack: string, name: string): boolean {
  return name.slice(-5) === checkDigits(stack, name.slice(-12, -5))
}

/** Each scaling group around an object adds 17 characters to its marker, and most fields take 255. */
export const MAX_SCALING_DEPTH = 9
