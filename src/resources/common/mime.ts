import { createHash } from 'node:crypto'
import { unescape } from 'node:querystring'

// Templates can read this text, so it is laid out byte for byte as Python's email package does it for Heat.

export interface MimePart {
  readonly content: string
  readonly subtype: string | undefined
  readonly filename: string | undefined
}

const isAscii = (text: string): boolean => !/\P{ASCII}/u.test(text)

function filenameParameter(filename: string): string {
  if (isAscii(filename)) return `filename="${filename.replaceAll(/["\\]/g, '\\$&')}"`
  const encoded = encodeURIComponent(filename.toWellFormed())
  return `filename*=utf-8''${encoded.replaceAll(/[!'()*]/g, (mark) => `%${Buffer.from(mark).toString('hex').toUpperCase()}`)}`
}

/** Without a subtype, Heat uses the file's name less its extension. */
function subtypeOf({ subtype, filename }: MimePart): string {
  return subtype || filename?.replace(/^((?:.*\/)?\.*[^./][^/]*)\.[^./]*$/, '$1') || 'plain'
}

function formatPart(part: MimePart): string {
  const { content, filename } = part
  const ascii = isAscii(content)
  const headers = [
    `Content-Type: text/${subtypeOf(part)}; charset="${ascii ? 'us-ascii' : 'utf-8'}"`,
    'MIME-Version: 1.0',
    `Content-Transfer-Encoding: ${ascii ? '7bit' : 'base64'}`,
    ...(filename ? [`Content-Disposition: attachment; ${filenameParameter(filename)}`] : []),
  ]
  const body = ascii
    ? content.replaceAll(/\r\n?/g, '\n')
    : Buffer.from(content)
        .toString('base64')
        .replaceAll(/.{1,76}/g, '$&\n')
  return `${headers.join('\n')}\n\n${body}`
}

/** The boundary is a digest of the parts, so the same parts always give the same message and cannot contain it. */
export function formatMultipart(parts: readonly MimePart[]): string {
  const formatted = parts.map(formatPart)
  const digest = createHash('sha256').update(formatted.join('')).digest().readBigUInt64BE() >> 1n
  const boundary = `===============${String(digest).padStart(19, '0')}==`
  const headers = `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\n`
  return `${headers}\n--${boundary}\n${formatted.join(`\n--${boundary}\n`)}\n--${boundary}--\n`
}

interface Entity {
  readonly headers: ReadonlyMap<string, string>
  readonly body: string
}

function parseEntity(lines: readonly string[]): Entity {
  const found = lines.findIndex((line) => !/^(?:[!-9;-~]*:|[ \t])/.test(line))
  const end = found === -1 ? lines.length : found
  const headers = new Map<string, string>()
  for (const field of lines
    .slice(0, end)
    .join('\n')
    .split(/\n(?![ \t])/)) {
    const name = field.slice(0, field.indexOf(':')).toLowerCase()
    if (!headers.has(name))
      headers.set(
        name,
        field
          .slice(name.length + 1)
          .replaceAll('\n', '')
          .trim(),
      )
  }
  return { headers, body: lines.slice(lines[end] === '' ? end + 1 : end).join('\n') }
}

function parameter(header: string | undefined, name: string): string | undefined {
  const match = new RegExp(`;\\s*${name}(\\*?)\\s*=\\s*(?:"((?:[^"\\\\]|\\\\.)*)"|([^;]*))`, 'i').exec(header ?? '')
  const value = match?.[2]?.replaceAll(/\\(["\\])/g, '$1') ?? match?.[3]?.trim()
  return match?.[1] && value ? unescape(value.replace(/^[^']*'[^']*'/, '')) : value
}

function toPart({ headers, body }: Entity): MimePart {
  const type = headers.get('content-type')
  const subtype = /^[^/;]*\/([^/;]*)(?:;|$)/.exec(type ?? '')?.[1]
  return {
    content: body,
    subtype: subtype?.trim().toLowerCase() ?? 'plain',
    filename: parameter(headers.get('content-disposition'), 'filename') ?? parameter(type, 'name'),
  }
}

/** The parts of a message, with their bodies as written. Text that is not a multipart message has none. */
export function parseMultipart(message: string): MimePart[] {
  const { headers, body } = parseEntity(message.split(/\r\n?|\n/))
  const type = headers.get('content-type') ?? ''
  const boundary = parameter(type, 'boundary')
  if (!/^multipart\//i.test(type) || boundary === undefined) return []
  const sections: string[][] = []
  for (const line of body.split('\n')) {
    if (line.trimEnd() === `--${boundary}--`) break
    if (line.trimEnd() === `--${boundary}`) sections.push([])
    else sections.at(-1)?.push(line)
  }
  return sections.filter((lines) => lines.length > 0).map((lines) => toPart(parseEntity(lines)))
}
