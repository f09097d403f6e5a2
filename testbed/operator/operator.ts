import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS, POD_MEMORY_MIB } from './image-settings.ts'
import { installOnce } from './install.ts'
import { MemoryCap, pretendMemoryLimit } from '../process/memory-cap.ts'
import { answersOk, Daemon, type Exit, freePort } from '../process/process.ts'
import { serverScript } from '../process/programs.ts'

export interface OperatorOptions {
  readonly cluster: { readonly kubeconfig: string }
  /** Always give these on the shared cluster, or the operator takes other tests' stacks too. */
  readonly namespaces?: readonly (string | { readonly name: string })[]
  readonly args?: readonly string[]
  /** What the operator takes for its container's memory limit, and sizes its workers' heaps by. Nothing enforces it. */
  readonly memoryLimitMib?: number
  /** Gives it the chart's memory limit, past which it is killed. Only on Linux. */
  readonly capped?: boolean
  /** Instead of that of the service account in deploy/. */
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
  readonly cap: MemoryCap | undefined

  constructor(options: OperatorOptions & { readonly kubeconfig: string }, script: string, address: string) {
    const namespaces = (options.namespaces ?? []).map((item) => (typeof item === 'string' ? item : item.name))
    const args = [
      ...IMAGE_NODE_FLAGS,
      ...(options.memoryLimitMib ? [pretendMemoryLimit(options.memoryLimitMib)] : []),
      script,
      `--metrics-address=${address}`,
      ...(options.allowLoopback === false ? [] : ['--allow-network=127.0.0.0/8']),
      ...namespaces.map((name) => `--namespace=${name}`),
      ...(options.args ?? []),
    ]
    const cap = options.capped ? new MemoryCap(POD_MEMORY_MIB) : undefined
    const [program, words] = cap?.nodeCommand(args) ?? [process.execPath, args]
    super(program, words, { ...IMAGE_ENVIRONMENT, KUBECONFIG: options.kubeconfig, ...options.env })
    this.url = `http://${address}`
    this.cap = cap
    cap?.enforce(this)
  }

  stop(): Promise<Exit> {
    return this.kill('SIGTERM')
  }
}

/** The real controller, in a process of its own, with the roles of deploy/ and no others. */
export async function startOperator(options: OperatorOptions): Promise<Operator> {
  const kubeconfig = options.kubeconfig ?? (await installOnce(options.cluster))
  const operator = new Operator(
    { ...options, kubeconfig },
    await serverScript('operator'),
    `127.0.0.1:${await freePort()}`,
  )
  if (options.waitUntilReady !== false) await operator.untilReady(() => answersOk(`${operator.url}/readyz`))
  return operator
}
