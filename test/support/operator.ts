import { join } from 'node:path'
import { answersOk, Daemon, type Exit, freePort } from './process.ts'

export interface OperatorOptions {
  readonly cluster: { readonly kubeconfig: string }
  /** Always give these on the shared cluster, or the operator takes other tests' stacks too. */
  readonly namespaces?: readonly (string | { readonly name: string })[]
  readonly args?: readonly string[]
  /** Instead of the cluster administrator's. */
  readonly kubeconfig?: string
  readonly env?: NodeJS.ProcessEnv
  /** False leaves out `--allow-network 127.0.0.0/8`. */
  readonly allowLoopback?: boolean
  /** False returns without waiting for /readyz. */
  readonly waitUntilReady?: boolean
}

export class Operator extends Daemon {
  /** Serves /metrics, /healthz and /readyz. */
  readonly url: string

  constructor(options: OperatorOptions, address: string) {
    const namespaces = (options.namespaces ?? []).map((item) => (typeof item === 'string' ? item : item.name))
    const args = [
      join(import.meta.dirname, 'operator-from-source.ts'),
      `--metrics-address=${address}`,
      ...(options.allowLoopback === false ? [] : ['--allow-network=127.0.0.0/8']),
      ...namespaces.map((name) => `--namespace=${name}`),
      ...(options.args ?? []),
    ]
    super(process.execPath, args, { KUBECONFIG: options.kubeconfig ?? options.cluster.kubeconfig, ...options.env })
    this.url = `http://${address}`
  }

  stop(): Promise<Exit> {
    return this.kill('SIGTERM')
  }
}

/** The real controller, run from source in a process of its own. */
export async function startOperator(options: OperatorOptions): Promise<Operator> {
  const operator = new Operator(options, `127.0.0.1:${await freePort()}`)
  if (options.waitUntilReady !== false) await operator.untilReady(() => answersOk(`${operator.url}/readyz`))
  return operator
}
