import type { OwnFile } from '../../cli/dashboard/drafts/open.ts'

/** A person's files on their way to a stack. */
export interface Sources {
  /** These two are paths or URLs. */
  readonly template: string
  readonly environments: readonly string[]
  readonly chosenUrls: readonly string[]
  readonly removedEnvironments: readonly number[]
  /** What is sent, by path. The server decodes the bytes as the plugin does. */
  readonly files: ReadonlyMap<string, Uint8Array>
  /** The files of an opened folder. One is read only when a template names it. */
  readonly folder: ReadonlyMap<string, File>
  /** Counts the times that texts came from outside the editor. */
  readonly loads: number
}

const MOST_EXAMINED = 300
/** Far more than a HeatStack can hold. It only keeps a disk image that was picked by mistake from freezing the page. */
const MOST_MEBIBYTES = 8

export const looksLikeDocument = (path: string): boolean => /\.(ya?ml|template|hot|json|env)$/i.test(path)

const isTooLarge = ({ size }: File): boolean => size > MOST_MEBIBYTES * 2 ** 20

export async function bytesOf(file: File): Promise<Uint8Array> {
  if (isTooLarge(file)) throw new Error(`${file.name} has more than ${MOST_MEBIBYTES} MiB, which no stack can hold.`)
  return new Uint8Array(await file.arrayBuffer())
}

export function toBase64(bytes: Uint8Array): string {
  return btoa(Array.from(bytes, (byte) => String.fromCodePoint(byte)).join(''))
}

export const fromBase64 = (text: string): Uint8Array => Uint8Array.from(atob(text), (each) => each.codePointAt(0) ?? 0)

/** For the editor, with its byte order mark. Undefined for bytes that are not text. */
export function textOf(bytes: Uint8Array): string | undefined {
  const encoding = { '255,254': 'utf-16le', '254,255': 'utf-16be' }[bytes.subarray(0, 2).join()]
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes)
  } catch {
    return undefined
  }
}

export function withFiles(sources: Sources, files: Iterable<readonly [string, Uint8Array]>): Sources {
  return { ...sources, files: new Map([...sources.files, ...files]) }
}

export function withText(sources: Sources, path: string, text: string): Sources {
  return withFiles(sources, [[path, new TextEncoder().encode(text)]])
}

/** Drops the files that came with the former template. */
export function withTemplate(
  sources: Sources,
  template: string,
  files: Iterable<readonly [string, Uint8Array]>,
): Sources {
  const environments = [...sources.files].filter(([path]) => sources.environments.includes(path))
  return {
    ...sources,
    template,
    chosenUrls: sources.chosenUrls.filter((url) => url !== sources.template),
    files: new Map([...environments, ...files]),
    folder: new Map(),
    loads: sources.loads + 1,
  }
}

export function withoutFile(sources: Sources, path: string): Sources {
  return { ...sources, files: new Map([...sources.files].filter(([each]) => each !== path)) }
}

/** The server then fetches it, whatever copy there was. */
export function withUrl(sources: Sources, url: string): Sources {
  return { ...withoutFile(sources, url), chosenUrls: [...sources.chosenUrls, url] }
}

/** The template nearest to the top that no other one there names. */
async function rootTemplate(folder: ReadonlyMap<string, File>): Promise<string | undefined> {
  const depth = (path: string): number => path.split('/').length
  const documents = [...folder]
    .filter(([path, file]) => looksLikeDocument(path) && !isTooLarge(file))
    .toSorted(([a], [b]) => depth(a) - depth(b) || a.localeCompare(b))
  const texts = await Promise.all(
    documents.slice(0, MOST_EXAMINED).map(async ([path, file]) => ({ path, text: textOf(await bytesOf(file)) ?? '' })),
  )
  const templates = texts.filter(({ text }) =>
    /(^\ufeff?|[{,]\s*)["']?(heat_template_version|\w+TemplateFormatVersion)\b/m.test(text),
  )
  const isNamed = (path: string): boolean => templates.some((other) => other.path !== path && other.text.includes(path))
  return (templates.find(({ path }) => !isNamed(path)) ?? templates[0])?.path
}

/** Takes a folder, or some files of one. They replace the stack's own files of the same paths. */
export async function opening(
  picked: readonly File[],
  own: readonly OwnFile[],
): Promise<(sources: Sources) => Sources> {
  const folder = new Map(picked.map((file) => [file.webkitRelativePath.replace(/^[^/]*\//, '') || file.name, file]))
  const template =
    own[0] && folder.has(own[0].path)
      ? own[0].path
      : ((await rootTemplate(folder)) ?? (picked.length === 1 ? picked[0]?.name : undefined))
  if (template === undefined) throw new Error('None of these files is a template.')
  const wanted = new Set([template, ...own.flatMap(({ path, text }) => (text === undefined ? [] : path))])
  const files = await readFrom(folder, [...wanted])
  return (sources) => ({ ...withTemplate(sources, template, files), folder })
}

export function readFrom(
  folder: Sources['folder'],
  paths: readonly string[],
): Promise<(readonly [string, Uint8Array])[]> {
  return Promise.all(
    paths.flatMap((path) => {
      // macOS may store an accented letter in two parts.
      const file = folder.get(path) ?? folder.get(path.normalize('NFD'))
      return file ? bytesOf(file).then((bytes) => [path, bytes] as const) : []
    }),
  )
}
