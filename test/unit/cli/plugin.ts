import { once } from 'node:events'
import { mkdirSync, writeFileSync } from 'node:fs'
import { createServer } from 'node:http'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { onTestFinished } from 'vitest'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { runPlugin } from './built.ts'

export const HEAD = 'heat_template_version: 2021-04-16\n'

/** A template whose one output is the content of each file. */
export const including = (...files: string[]) =>
  `${HEAD}outputs:\n  o:\n    value:\n${files.map((file) => `      - get_file: ${file}\n`).join('')}`

export const nesting = (type: string) => `${HEAD}resources:\n  r:\n    type: ${type}\n`

export function kubectlHeat(cwd: string, ...args: string[]) {
  return runPlugin(args, { cwd })
}

export function folderOf(files: Record<string, string | Uint8Array>) {
  const folder = temporaryFolder('cli')
  onTestFinished(folder.remove)
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder.path, path)), { recursive: true })
    writeFileSync(join(folder.path, path), content)
  }
  return folder.path
}

export async function siteOf(files: Record<string, string>) {
  const server = createServer((request, response) => {
    const text = files[request.url!]
    response.writeHead(text === undefined ? 404 : 200).end(text)
  })
  await once(server.listen(0, '127.0.0.1'), 'listening')
  onTestFinished(() => server.close().closeAllConnections())
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`
}
