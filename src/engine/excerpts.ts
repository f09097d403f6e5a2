import { MASK } from '../hot/value.ts'

/** Anything shorter turns up in two texts by chance. */
const SHORTEST = 12
/** So do plain words and paths up to this length, which a script that holds a password shares with its errors. */
const SHORTEST_PLAIN = 32
const PLAIN = /^[^0-9A-Z]*$/
const HASH_BITS = 20

/** Visits each stretch of the shortest length with a rolling hash, since a secret may be a script of megabytes. */
function eachStretch(text: string, visit: (start: number, hash: number) => void): void {
  let hash = 0
  for (let end = 0; end < text.length; end++) {
    // A character's bits have all been shifted out before it leaves the stretch.
    hash = (hash << 3) ^ text.charCodeAt(end)
    if (end >= SHORTEST - 1) visit(end - SHORTEST + 1, Math.imul(hash, 0x9e3779b1) >>> (32 - HASH_BITS))
  }
}

function sharedStretches(message: string, secrets: readonly string[]): Set<string> {
  const sieve = new Uint8Array(2 ** (HASH_BITS - 3))
  const stretches = new Set<string>()
  eachStretch(message, (start, hash) => {
    sieve[hash >>> 3] = (sieve[hash >>> 3] ?? 0) | (1 << (hash & 7))
    stretches.add(message.slice(start, start + SHORTEST))
  })
  const shared = new Set<string>()
  for (const secret of secrets) {
    eachStretch(secret, (start, hash) => {
      if (!((sieve[hash >>> 3] ?? 0) & (1 << (hash & 7)))) return
      const stretch = secret.slice(start, start + SHORTEST)
      if (stretches.has(stretch)) shared.add(stretch)
    })
  }
  return shared
}

/** Masks what is left of a secret that was cut short, wrapped or escaped on its way into a message. */
export function maskExcerpts(message: string, secrets: readonly string[]): string {
  const shared = secrets.length > 0 ? sharedStretches(message, secrets) : undefined
  if (!shared?.size) return message
  const runs: { start: number; end: number }[] = []
  for (let start = 0; start + SHORTEST <= message.length; start++) {
    if (!shared.has(message.slice(start, start + SHORTEST))) continue
    const last = runs.at(-1)
    if (last && last.end >= start) last.end = start + SHORTEST
    else runs.push({ start, end: start + SHORTEST })
  }
  const telling = runs.filter(
    ({ start, end }) => end - start >= SHORTEST_PLAIN || !PLAIN.test(message.slice(start, end)),
  )
  const between = telling.map(({ start }, index) => message.slice(telling[index - 1]?.end ?? 0, start))
  return [...between, message.slice(telling.at(-1)?.end ?? 0)].join(MASK)
}
