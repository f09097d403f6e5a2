import { execFile } from 'node:child_process'
import { createReadStream, Stats } from 'node:fs'
import { readdir, stat } from 'node:fs/promises'
import { basename, join, resolve } from 'node:path'
import { getSystemErrorMessage, promisify } from 'node:util'
import type { LocalArtifacts } from '../../client/manifests/local-artifacts.ts'
import type { ManifestFile } from '../../client/manifests/manifests.ts'
import { UserError } from '../../client/user-error.ts'
import { decodeDocument } from '../../hot/value/encoding.ts'
import type { ManifestOptions } from '../options/manifest-options.ts'
import { decodeLocal } from './decode.ts'

const MOST_BYTES = 64 * 1024 * 1024
const STANDARD_INPUT = 'standard input'
/** kubectl comes first, since `kubectl apply -k` renders with its own kustomize. */
const RENDERERS = [
  ['kubectl', 'kustomize'],
  ['kustomize', 'build'],
] as const

/** The texts that `-f` and `-k` name. Throws UserError. */
export async function readManifestFiles({
  filename = [],
  kustomize = [],
  recursive = false,
}: ManifestOptions): Promise<ManifestFile[]> {
  const files: ManifestFile[] = []
  for (const folder of kustomize) files.push({ name: folder, text: await render(folder) })
  for (const path of filename)
    files.push(...(await readPath(path, recursive).catch((error: unknown) => rethrow(path, error))))
  return files
}

function rethrow(path: string, error: unknown): never {
  if (!(error instanceof Error && 'errno' in error && typeof error.errno === 'number')) throw error
  throw new UserError(
    `cannot read ${'path' in error ? String(error.path) : path}: ${getSystemErrorMessage(error.errno)}`,
  )
}

async function readPath(path: string, recursive: boolean): Promise<ManifestFile[]> {
  if (path === '-') return [await readStream(STANDARD_INPUT, process.stdin)]
  if (!(await stat(path)).isDirectory()) return [await readStream(path, createReadStream(path))]
  const entries = await readdir(path, { recursive, withFileTypes: true })
  const names = entries.flatMap((each) =>
    !each.isDirectory() && /\.(ya?ml|json)$/.test(each.name) ? join(each.parentPath, each.name) : [],
  )
  if (names.some((name) => /(^|[\\/])kustomization\.ya?ml$/.test(name)))
    throw new UserError(`${path} has a kustomization, so give it to -k`)
  const files: ManifestFile[] = []
  for (const name of names.toSorted())
    files.push({ ...(await readStream(name, createReadStream(name))), inFolder: true })
  return files
}

async function readStream(name: string, stream: AsyncIterable<Uint8Array>): Promise<ManifestFile> {
  return { name, text: decodeLocal(name, decodeDocument, await collect(name, stream)) }
}

async function collect(name: string, stream: AsyncIterable<Uint8Array>): Promise<Uint8Array> {
  const chunks: Uint8Array[] = []
  let size = 0
  for await (const chunk of stream) {
    if ((size += chunk.length) > MOST_BYTES)
      throw new UserError(`${name} is larger than the limit of ${MOST_BYTES} bytes`)
    chunks.push(chunk)
  }
  return Buffer.concat(chunks)
}

async function render(folder: string): Promise<string> {
  await stat(folder).catch((error: unknown) => rethrow(folder, error))
  for (const [program, command] of RENDERERS) {
    try {
      return (await promisify(execFile)(program, [command, resolve(folder)], { maxBuffer: MOST_BYTES })).stdout
    } catch (error) {
      if (!(error instanceof Error)) throw error
      if ('code' in error && error.code === 'ENOENT') continue
      const said =
        'stderr' in error
          ? String(error.stderr)
              .trim()
              .replace(/^error: /i, '')
          : ''
      throw new UserError(`cannot render ${folder}: ${said || error.message}`)
    }
  }
  throw new UserError('-k needs kubectl or kustomize on the PATH')
}

/** An archive of each folder that `--source` names. Throws UserError. */
export async function packSources({ source = [] }: ManifestOptions): Promise<LocalArtifacts> {
  const artifacts = new Map<string, Uint8Array>()
  for (const flag of source) {
    const [, name, folder] = /^([a-z\d.-]+)=(.+)$/s.exec(flag) ?? []
    if (name === undefined || folder === undefined)
      throw new UserError(`--source ${flag} is not of the form name=folder`)
    const { create } = await import('tar')
    const entries = (await readdir(folder).catch((error: unknown) => rethrow(folder, error))).map(
      (entry) => `./${entry}`,
    )
    if (entries.length === 0) throw new UserError(`${folder} is empty`)
    // Flux leaves out links and Git's own folder too.
    const filter = (path: string, entry: object): boolean =>
      basename(path) !== '.git' && !(entry instanceof Stats && entry.isSymbolicLink())
    const archive = create({ cwd: folder, gzip: true, portable: true, filter }, entries)
    artifacts.set(name, await collect(folder, archive).catch((error: unknown) => rethrow(folder, error)))
  }
  return artifacts
}
