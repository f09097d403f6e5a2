import { dirname, resolve } from 'node:path'
import { CORE_SCHEMA, load, mergeTag, YAMLException } from 'js-yaml'
import { z } from 'zod'
import { KubeconfigError } from './error.ts'

/** Go reads null and "" as a field that is not set. */
const text = z
  .string()
  .nullish()
  .transform((value) => value || undefined)
const flag = z.boolean().nullish()

const clusterSchema = z.object({
  server: text,
  'tls-server-name': text,
  'insecure-skip-tls-verify': flag,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'proxy-url': text,
  extensions: z.array(z.object({ name: z.string(), extension: z.unknown() })).nullish(),
})

const execSchema = z.object({
  apiVersion: z.string(),
  command: z.string().min(1),
  args: z.array(z.string()).nullish(),
  env: z.array(z.object({ name: z.string(), value: z.string() })).nullish(),
  installHint: text,
  provideClusterInfo: flag,
  interactiveMode: z.enum(['Never', 'IfAvailable', 'Always']).nullish(),
})

const userSchema = z.object({
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  as: text,
  'as-uid': text,
  'as-groups': z.array(z.string()).nullish(),
  'as-user-extra': z.record(z.string(), z.array(z.string())).nullish(),
  'auth-provider': z.object({ name: z.string(), config: z.record(z.string(), z.string()).nullish() }).nullish(),
  exec: execSchema.nullish(),
})

const contextSchema = z.object({ cluster: text, user: text, namespace: text })

const fileSchema = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: z.string(), cluster: clusterSchema.nullish() })).nullish(),
  users: z.array(z.object({ name: z.string(), user: userSchema.nullish() })).nullish(),
  contexts: z.array(z.object({ name: z.string(), context: contextSchema.nullish() })).nullish(),
})

export type ClusterEntry = Partial<z.output<typeof clusterSchema>>
export type ExecEntry = z.output<typeof execSchema>
export type UserEntry = Partial<z.output<typeof userSchema>>

/** One file, or several merged. Its paths are absolute. */
export interface Entries {
  readonly currentContext: string | undefined
  readonly clusters: ReadonlyMap<string, ClusterEntry>
  readonly users: ReadonlyMap<string, UserEntry>
  readonly contexts: ReadonlyMap<string, Partial<z.output<typeof contextSchema>>>
}

function parseYaml(path: string, source: string): unknown {
  try {
    return load(`${source}\n`, { schema: CORE_SCHEMA.withTags(mergeTag), json: true })
  } catch (error) {
    if (!(error instanceof YAMLException)) throw error
    if (source.replaceAll(/#.*/g, '').trim() === '') return undefined
    // The parser's own message quotes the file.
    throw new KubeconfigError(`${path} is not valid YAML${error.mark ? ` at line ${error.mark.line + 1}` : ''}`)
  }
}

export function parseKubeconfig(path: string, source: string): Entries {
  const { data, error } = fileSchema.safeParse(parseYaml(path, source) ?? {})
  if (!data) {
    const [issue] = error.issues
    throw new KubeconfigError(`${path} is not a kubeconfig: ${issue?.path.join('.') || 'the file'}: ${issue?.message}`)
  }
  const beside = (file: string | undefined): string | undefined => file && resolve(dirname(path), file)
  const byName = <T extends { name: string }, U>(all: T[] | null | undefined, read: (item: T) => U): Map<string, U> => {
    const entries = new Map<string, U>()
    for (const item of all ?? []) {
      if (entries.has(item.name)) throw new KubeconfigError(`${path} has two entries named "${item.name}" in one list`)
      entries.set(item.name, read(item))
    }
    return entries
  }
  return {
    currentContext: data['current-context'],
    contexts: byName(data.contexts, ({ context }) => context ?? {}),
    clusters: byName(data.clusters, ({ cluster }) => ({
      ...cluster,
      'certificate-authority': beside(cluster?.['certificate-authority']),
    })),
    users: byName(data.users, ({ user }) => ({
      ...user,
      'client-certificate': beside(user?.['client-certificate']),
      'client-key': beside(user?.['client-key']),
      tokenFile: beside(user?.tokenFile),
      // A command without a slash is looked for on the PATH.
      exec: user?.exec?.command.includes('/')
        ? { ...user.exec, command: resolve(dirname(path), user.exec.command) }
        : user?.exec,
    })),
  }
}
