import { z } from 'zod'
import { API_VERSION, GROUP, KIND } from '../../api/names.ts'
import { objectName } from '../../api/schema-parts.ts'
import { type DataKind, keyOf, type ObjectName } from '../../kube/objects.ts'
import { isObject } from '../../openstack/http/fields.ts'
import { UserError } from '../user-error.ts'
import { parseDocuments } from './kubernetes-yaml.ts'
import type { LocalArtifacts } from './local-artifacts.ts'

export type Fields = Readonly<Record<string, unknown>>

export interface ManifestFile {
  readonly name: string
  readonly text: string
  /** It was found in a folder, where templates and environments may lie beside the manifests. */
  readonly inFolder?: boolean
}

export interface Manifest {
  readonly kind: DataKind | typeof KIND
  readonly metadata: ObjectName & Readonly<Partial<Record<'labels' | 'annotations', Readonly<Record<string, string>>>>>
  /** The whole object, as it is written. */
  readonly fields: Fields
}

const text = z
  .string({ error: 'expected a string; put the value in quotes' })
  .nullable()
  .transform((value) => value ?? '')
const mapOf = (value: z.ZodType<string>): z.ZodType<Record<string, string> | undefined> =>
  z
    .record(z.string(), value)
    .nullish()
    .transform((map) => map ?? undefined)
const base64 = text.refine((value) => z.base64().safeParse(value.replaceAll(/[\r\n]/g, '')).success, 'expected base64')
const validName = z
  .string({ error: 'expected a name' })
  .refine(
    (value) => objectName('').safeParse(value).success,
    'Kubernetes names have up to 253 lower-case letters, digits, "-" and "."',
  )
const metadata = z.object({
  name: validName,
  namespace: z.union([validName, z.literal('')]).nullish(),
  labels: mapOf(text),
  annotations: mapOf(text),
})

const SHAPES = {
  [KIND]: z.object({ metadata }),
  ConfigMap: z.object({ metadata, data: mapOf(text), binaryData: mapOf(base64) }),
  Secret: z.object({ metadata, data: mapOf(base64), stringData: mapOf(text) }),
}

/** The HeatStacks, ConfigMaps and Secrets of some rendered manifests. Of two with one name the later counts, as for kubectl. */
export class Manifests {
  /** Secrets that SOPS has encrypted, as `namespace/name`. They are not among the objects. */
  readonly encrypted = new Set<string>()
  readonly artifacts: LocalArtifacts
  readonly #objects = new Map<string, Manifest>()
  readonly #namespace: string

  /** `namespace` is for the objects that name none. Throws UserError. */
  constructor(files: readonly ManifestFile[], namespace: string, artifacts: LocalArtifacts = new Map()) {
    this.artifacts = artifacts
    this.#namespace = namespace
    for (const file of files) for (const document of parseDocuments(file.name, file.text)) this.#add(file, document)
  }

  get all(): Manifest[] {
    return [...this.#objects.values()]
  }

  get stacks(): Manifest[] {
    return this.all.filter(({ kind }) => kind === KIND)
  }

  find(kind: Manifest['kind'], name: ObjectName): Manifest | undefined {
    return this.#objects.get(`${kind} ${keyOf(name)}`)
  }

  #add(file: ManifestFile, document: unknown): void {
    const fields: Fields = isObject(document) ? document : {}
    const { apiVersion, kind, items } = fields
    if (typeof apiVersion !== 'string' || typeof kind !== 'string') {
      if (file.inFolder && [apiVersion, kind, fields.metadata].every((field) => field === undefined)) return
      const hint = 'heat_template_version' in fields ? ' It is a Heat template, which -t takes.' : ''
      throw new UserError(
        `${file.name} has a document without apiVersion and kind, so it is not a Kubernetes manifest.${hint}`,
      )
    }
    if (kind.endsWith('List') && Array.isArray(items)) {
      // The items of a list of one kind, as the API server gives it, need not repeat that kind.
      const implied = kind === 'List' ? {} : { apiVersion, kind: kind.slice(0, -'List'.length) }
      for (const item of items) this.#add({ ...file, inFolder: false }, isObject(item) ? { ...implied, ...item } : item)
    } else if (apiVersion.startsWith('kustomize.config.k8s.io/')) {
      throw new UserError(`${file.name} is a kustomization, so give its folder to -k`)
    } else if (apiVersion.startsWith(GROUP) || kind === KIND) {
      if (apiVersion !== API_VERSION || kind !== KIND)
        throw new UserError(`${file.name}: ${apiVersion} ${kind} should be ${API_VERSION} ${KIND}`)
      this.#keep(file, kind, fields)
    } else if (apiVersion === 'v1' && (kind === 'ConfigMap' || kind === 'Secret')) this.#keep(file, kind, fields)
  }

  #keep(file: ManifestFile, kind: Manifest['kind'], fields: Fields): void {
    const isEncrypted = kind === 'Secret' && 'sops' in fields
    const { data, error } = SHAPES[kind].safeParse(isEncrypted ? { metadata: fields.metadata } : fields)
    if (!data) {
      const name =
        isObject(fields.metadata) && typeof fields.metadata.name === 'string' ? ` "${fields.metadata.name}"` : ''
      const problems = error.issues.map(({ path, message }) => `${path.join('.')}: ${message}`)
      throw new UserError(`${file.name}: ${kind}${name}: ${problems.join('; ')}`)
    }
    const placed = { ...data.metadata, namespace: data.metadata.namespace || this.#namespace }
    if (isEncrypted) this.encrypted.add(keyOf(placed))
    else
      this.#objects.set(`${kind} ${keyOf(placed)}`, {
        kind,
        metadata: placed,
        fields: kind === KIND ? fields : { ...fields, ...data },
      })
  }
}
