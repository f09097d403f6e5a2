import type { Source, SpecInput } from '../../api/spec.ts'
import { ApiError } from '../protocol/errors.ts'
import { type NewSecret, secretName } from './stack-secrets.ts'

/** A Secret holds 1 MiB, with its keys. */
const SECRET_BYTES = 1_000_000

export interface InputText {
  readonly text: string
  /** Its place among the files, if it has one. */
  readonly path?: string
}

/** A request's input, as it is stored. The request's parameters are in the first environment. */
export interface RequestInput {
  readonly template: InputText
  readonly environments: readonly InputText[]
  readonly files: ReadonlyMap<string, string>
  readonly adopt?: { readonly ids: ReadonlyMap<string, string>; readonly values: string }
}

export type InputFields = Pick<SpecInput, 'template' | 'environments' | 'files' | 'adopt'>

export function checkTextSize(what: string, text: string): void {
  if (Buffer.byteLength(text) > SECRET_BYTES)
    throw new ApiError(413, 'RequestLimitExceeded', `${what} is larger than ${SECRET_BYTES} bytes, which is the limit.`)
}

/** Any text may have a password in it, so all go to Secrets and the spec only names them. */
export function packInput(stackId: string, input: RequestInput): { fields: InputFields; secrets: NewSecret[] } {
  const secrets: { kind: 'input'; name: string; texts: Record<string, string> }[] = []
  let room = 0
  const store = (key: string, text: string): { name: string; key: string } => {
    const bytes = Buffer.byteLength(text) + key.length
    let secret = secrets.at(-1)
    if (!secret || bytes > room) {
      secrets.push((secret = { kind: 'input', name: secretName('input', stackId), texts: {} }))
      room = SECRET_BYTES
    }
    room -= bytes
    secret.texts[key] = text
    return { name: secret.name, key }
  }
  const source = (key: string, { text, path }: InputText): Source => ({
    secretKeyRef: store(key, text),
    asInline: true,
    path,
  })
  const { template, environments, files, adopt } = input
  const fields = {
    template: source('template', template),
    environments: environments.map((environment, index) =>
      source(index === 0 ? 'environment' : `environment-${index}`, environment),
    ),
    files: Object.fromEntries([...files].map(([path, text], index) => [path, source(`file-${index}`, { text })])),
    adopt: adopt && {
      resources: Object.fromEntries(adopt.ids),
      valuesFrom: { secretKeyRef: store('adopt', adopt.values) },
    },
  }
  return { fields, secrets }
}
