import { gzipSync } from 'node:zlib'
import { Header, type HeaderData } from 'tar'

export type Entry = HeaderData & { readonly body?: string | Buffer }

/** It writes what the tar program would refuse to. */
export function tarOf(entries: readonly Entry[]): Buffer {
  const blocks = entries.flatMap(({ body = '', ...data }) => {
    const [header, bytes] = [Buffer.alloc(512), Buffer.from(body)]
    new Header({ type: 'File', mode: 0o644, size: bytes.length, mtime: new Date(0), ...data }).encode(header)
    return [header, bytes, Buffer.alloc(-bytes.length & 511)]
  })
  return Buffer.concat([...blocks, Buffer.alloc(1024)])
}

export function tarGzOf(files: Record<string, string | Buffer>): Buffer {
  return gzipSync(tarOf(Object.entries(files).map(([path, body]) => ({ path, body }))), { level: 1 })
}
