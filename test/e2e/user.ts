import { writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect } from 'vitest'
import { runPlugin } from '../unit/cli/built.ts'
import { temporaryFolder } from '../../testbed/process/process.ts'
import type { Site } from './harness.ts'

/** A user of the plugin, in a folder of these files. The folder goes when the test process ends. */
export function userOf(site: Pick<Site, 'name' | 'kubeconfig'>, files: Record<string, string> = {}) {
  const cwd = temporaryFolder('cli').path
  for (const [path, text] of Object.entries(files)) writeFileSync(join(cwd, path), text)
  const as =
    (kubeconfig: string) =>
    (line: string, ...more: string[]) =>
      runPlugin(['-n', site.name, '--kubeconfig', kubeconfig, ...line.split(' '), ...more], { cwd })
  const heat = as(site.kubeconfig)
  const ok = async (line: string, ...more: string[]) => {
    const outcome = await heat(line, ...more)
    expect(outcome, `${line}\n${outcome.stderr}`).toMatchObject({ code: 0 })
    return outcome.stdout
  }
  return { cwd, as, heat, ok, json: async (line: string) => JSON.parse(await ok(`${line} -o json`)) }
}
