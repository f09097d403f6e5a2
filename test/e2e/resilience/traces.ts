/** Short enough to catch a secret that was split, cut short or escaped, and too long to turn up by chance. */
const PIECE = 12

function encodings(secret: string): string[] {
  const bytes = Buffer.from(secret)
  // Within a longer text, base64 spells the same bytes in one of three ways.
  const base64 = [0, 1, 2].map((skip) => bytes.subarray(skip).toString('base64').slice(0, -4))
  return [secret, ...base64]
}

/** The lines of `text` that hold a piece of the secret: as it is, in another case, in hex or in base64. */
export function tracesOf(secret: string, text: string): string[] {
  const body = secret.replaceAll(/-----[A-Z ]+-----/g, '')
  const runs = encodings(body).flatMap((form) => form.split(/[^A-Za-z0-9+/]/))
  const pieces = runs.flatMap((run) =>
    Array.from({ length: Math.max(0, run.length - PIECE + 1) }, (_, start) => run.slice(start, start + PIECE)),
  )
  pieces.push(
    Buffer.from(body)
      .toString('hex')
      .slice(0, 2 * PIECE),
  )
  const pattern = new RegExp(pieces.map((piece) => piece.replaceAll('+', '\\+')).join('|'), 'i')
  return [...new Set(text.split('\n'))].filter((line) => pattern.test(line)).map((line) => line.trim().slice(0, 400))
}
