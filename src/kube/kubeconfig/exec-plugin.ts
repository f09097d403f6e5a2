import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { text } from 'node:stream/consumers'
import { isatty } from 'node:tty'
import { z } from 'zod'
import { parseJson } from '../json.ts'
import { KubeconfigError } from './error.ts'
import type { ClusterEntry, ExecEntry } from './format.ts'

const CLUSTER_EXTENSION = 'client.authentication.k8s.io/exec'

const optional = z
  .string()
  .nullish()
  .transform((value) => value || undefined)
const credentialSchema = z
  .object({ token: optional, clientCertificateData: optional, clientKeyData: optional, expirationTimestamp: optional })
  .refine(({ token, clientCertificateData, clientKeyData }) => token ?? (clientCertificateData && clientKeyData))
const answerSchema = z.object({ status: credentialSchema })

type Credential = z.output<typeof credentialSchema>

/** A kubeconfig's `exec`: a program that prints credentials, and may first ask the user for something. */
export class ExecPlugin {
  readonly #entry: ExecEntry
  readonly #cluster: ClusterEntry
  readonly #variables: NodeJS.ProcessEnv
  #issued: Credential | undefined
  #running: Promise<Credential> | undefined

  constructor(entry: ExecEntry, cluster: ClusterEntry, variables: NodeJS.ProcessEnv) {
    this.#entry = entry
    this.#cluster = cluster
    this.#variables = variables
  }

  get expiresAt(): number | undefined {
    const timestamp = this.#issued?.expirationTimestamp
    return timestamp === undefined ? undefined : Date.parse(timestamp)
  }

  /** The last one, until it expires or is forgotten. Callers share one run of the program. */
  async credential(ca: unknown): Promise<Credential> {
    if (this.#issued && Date.now() < (this.expiresAt ?? Infinity)) return this.#issued
    this.#running ??= this.#run(ca).finally(() => (this.#running = undefined))
    this.#issued = await this.#running
    return this.#issued
  }

  forget(): void {
    this.#issued = undefined
  }

  async #run(ca: unknown): Promise<Credential> {
    const { apiVersion, command, args, env, interactiveMode, provideClusterInfo, installHint } = this.#entry
    const failure = (problem: string): Error => new KubeconfigError(`the credential plugin ${command} ${problem}`)
    const interactive = interactiveMode !== 'Never' && isatty(0)
    if (interactiveMode === 'Always' && !interactive) throw failure('needs a terminal, and there is none')
    const spec = { interactive, cluster: provideClusterInfo ? this.#clusterInfo(ca) : undefined }
    const child = spawn(command, args ?? [], {
      stdio: [interactive ? 'inherit' : 'ignore', 'pipe', 'inherit'],
      env: {
        ...this.#variables,
        ...Object.fromEntries((env ?? []).map(({ name, value }) => [name, value])),
        KUBERNETES_EXEC_INFO: JSON.stringify({ kind: 'ExecCredential', apiVersion, spec }),
      },
    })
    const [output] = await Promise.all([text(child.stdout), once(child, 'close')]).catch((error: Error) => {
      throw failure(`cannot be run: ${error.message}${installHint ? `\n${installHint}` : ''}`)
    })
    if (child.exitCode !== 0) throw failure(`failed with ${child.signalCode ?? `exit code ${child.exitCode}`}`)
    const { data } = answerSchema.safeParse(parseJson(output))
    if (!data) throw failure('printed no ExecCredential with a token, or with a certificate and its key')
    return data.status
  }

  #clusterInfo(ca: unknown): object {
    const { extensions, 'certificate-authority': _path, ...settings } = this.#cluster
    return {
      ...settings,
      'certificate-authority-data': Buffer.isBuffer(ca) ? ca.toString('base64') : undefined,
      config: extensions?.find(({ name }) => name === CLUSTER_EXTENSION)?.extension ?? null,
    }
  }
}
