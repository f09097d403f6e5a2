import { isUtf8 } from 'node:buffer'

/** UTF-8, or UTF-16 where a byte order mark says so, as PowerShell writes it. The mark is dropped. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(encodingOf(bytes)).decode(bytes)
}

/** For `get_file`: like the `openstack` client, it gives base64 for what is not text. */
export function decodeFile(bytes: Uint8Array): string {
  return encodingOf(bytes) !== 'utf-8' || isUtf8(bytes) ? decodeText(bytes) : Buffer.from(bytes).toString('base64')
}

function encodingOf([first = 0, second = 0]: Uint8Array): string {
  const mark = (first << 8) | second
  return mark === 0xfffe ? 'utf-16le' : mark === 0xfeff ? 'utf-16be' : 'utf-8'
}
