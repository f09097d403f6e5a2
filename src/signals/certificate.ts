import { readFile } from 'node:fs/promises'
import type { Server } from 'node:https'

const RELOAD_MILLIS = 60_000

/** Paths of PEM files. */
export interface Certificate {
  readonly cert: string
  readonly key: string
}

export async function readCertificate({ cert, key }: Certificate): Promise<{ cert: Buffer; key: Buffer }> {
  return { cert: await readFile(cert), key: await readFile(key) }
}

/** The kubelet swaps a mounted Secret's files when it is renewed. A pair that does not load leaves the old one in use. */
export function followCertificate(certificate: Certificate, server: Server, onError: (error: unknown) => void): void {
  const reload = async (): Promise<void> => server.setSecureContext(await readCertificate(certificate))
  const timer = setInterval(() => void reload().catch(onError), RELOAD_MILLIS).unref()
  server.once('close', () => clearInterval(timer))
}
