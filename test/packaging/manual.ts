import { readFileSync } from 'node:fs'
import { outputOf, type RunOptions } from '../../testbed/process/process.ts'

/** Runs the first block of shell commands under a heading of a page in docs/. */
export function follow(page: string, heading: string, options: RunOptions): Promise<string> {
  const [, section] = readFileSync(`docs/${page}`, 'utf8').split(`# ${heading}\n`)
  const script = section?.match(/^```sh\n([^]*?)^```/m)?.[1]
  if (!script) throw new Error(`docs/${page} has no commands under "${heading}"`)
  return outputOf('sh', ['-ec', script], options)
}
