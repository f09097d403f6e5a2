import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import { dirname, join, relative, resolve } from 'node:path'
import { loadLocalInput } from '../../../src/cli/files/load.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'

/** A line of the corpus's manifest.jsonl, which its README explains. */
export interface Entry {
  readonly path: string
  readonly environments?: string[]
  readonly placeholder_files?: string[]
  readonly verdict: 'valid' | 'invalid' | 'needs-service-or-plugin'
  readonly valid_if?: string
  readonly deploy?: {
    readonly parameters: Record<string, unknown>
    readonly resources: { path: string; type: string }[]
    readonly outputs: string[]
    readonly outputs_in_error?: string[]
  }
}

/** Other people's templates, under their own licences: they are read where they are, and never copied. */
const FOLDER = resolve(process.env.HEATSTACK_CORPUS ?? join(import.meta.dirname, '../../../..', 'shared', 'corpus'))
const MANIFEST = join(FOLDER, 'manifest.jsonl')

export const ABSENT = existsSync(MANIFEST) ? '' : `there is no corpus in ${FOLDER}; HEATSTACK_CORPUS names its folder`

export const entries: Entry[] = (ABSENT ? [] : readFileSync(MANIFEST, 'utf8').trim().split('\n')).map((line) =>
  JSON.parse(line),
)

/** A tree of links to the corpus, with dummy text for the scripts that it leaves out. */
export function openCorpus() {
  const { path: root, remove } = temporaryFolder('corpus')
  const place = (path: string) => {
    mkdirSync(dirname(join(root, path)), { recursive: true })
    return join(root, path)
  }
  for (const file of readdirSync(FOLDER, { recursive: true, withFileTypes: true })) {
    const path = join(file.parentPath, file.name)
    if (!file.isDirectory()) symlinkSync(path, place(relative(FOLDER, path)))
  }
  for (const path of new Set(entries.flatMap((entry) => entry.placeholder_files ?? []))) {
    writeFileSync(place(path), '#!/bin/sh\n# placeholder\n', { flag: 'wx' })
  }
  const inputOf = ({ path, environments = [] }: Entry) =>
    loadLocalInput(
      { template: join(root, path), environment: environments.map((file) => join(root, file)) },
      'portable',
    )
  return { inputOf, remove }
}
