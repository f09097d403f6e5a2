declare global {
  interface JSON {
    rawJSON(text: string): unknown
  }
}

const LONG_INTEGER = /[:,[]-?\d{16}/

function reviveInteger(_key: string, value: unknown, context?: { source?: string }): unknown {
  const source = context?.source ?? ''
  return typeof value === 'number' && !Number.isSafeInteger(value) && /^-?\d+$/.test(source) ? BigInt(source) : value
}

/** Kubernetes keeps 64-bit integers, so those that a float would round become bigints. */
export function fromWire(text: string): unknown {
  return LONG_INTEGER.test(text) ? JSON.parse(text, reviveInteger) : JSON.parse(text)
}

export function toWire(value: unknown): string {
  try {
    return JSON.stringify(value)
  } catch {
    // Bigints are rare, and a replacer makes all else several times slower.
    return JSON.stringify(value, (_key, item: unknown) => (typeof item === 'bigint' ? JSON.rawJSON(`${item}`) : item))
  }
}

/** Undefined if the text is not JSON. */
export function parseJson(text: string): unknown {
  try {
    return JSON.parse(text)
  } catch {
    return undefined
  }
}
