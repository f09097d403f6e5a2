/** At most `length` characters, with no half of a surrogate pair, which Kubernetes would store as something else. */
export function clip(text: string, length: number): string {
  return (text.length > length ? `${text.slice(0, length - 3)}...` : text).toWellFormed()
}

/** Kubernetes keeps whole seconds. */
export function timestamp(millis: number): string {
  return new Date(millis).toISOString().replace(/\.\d+Z$/, 'Z')
}
