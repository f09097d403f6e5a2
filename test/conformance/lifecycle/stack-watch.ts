import { type ChildProcess, spawn } from 'node:child_process'
import { EventEmitter, once } from 'node:events'
import { createInterface } from 'node:readline'
import { API_VERSION, PLURAL } from '../../../src/api/names.ts'
import type { Status } from '../../../src/api/status.ts'
import { brokenConditionRules } from '../../../testbed/engine/conditions.ts'
import type { Namespace } from '../../../testbed/cluster/kubernetes.ts'

export interface HeatStack {
  readonly metadata: { readonly name: string; readonly generation: number }
  readonly status?: Status
}

/** Follows a namespace's stacks through one kubectl, since polling for dozens of them would starve the operator. */
export class StackWatch {
  readonly #namespace: Namespace
  #kubectl: ChildProcess
  readonly #changes = new EventEmitter().setMaxListeners(0)
  readonly #stacks = new Map<string, HeatStack | 'gone'>()
  readonly #broken = new Map<string, Set<string>>()

  constructor(namespace: Namespace) {
    this.#namespace = namespace
    this.#kubectl = this.#open()
  }

  #open(): ChildProcess {
    const { kubeconfig, name } = this.#namespace
    const url = `/apis/${API_VERSION}/namespaces/${name}/${PLURAL}?watch=true&timeoutSeconds=86400`
    const kubectl = spawn('kubectl', [`--kubeconfig=${kubeconfig}`, 'get', '--raw', url], {
      stdio: ['ignore', 'pipe', 'inherit'],
    })
    createInterface(kubectl.stdout).on('line', (line) => this.#note(JSON.parse(line)))
    return kubectl
  }

  /** The rules for conditions that any version of the stack's status broke. */
  brokenRules(name: string): string[] {
    return [...(this.#broken.get(name) ?? [])]
  }

  /** The stack once it passes `test`, or undefined once it is gone. */
  async until(name: string, test: (stack: HeatStack) => boolean, millis: number): Promise<HeatStack | undefined> {
    const signal = AbortSignal.timeout(millis)
    for (;;) {
      const stack = this.#stacks.get(name)
      if (stack === 'gone') return undefined
      if (stack && test(stack)) return stack
      await once(this.#changes, name, { signal }).catch(() => {
        throw new Error(`${name} is not at rest after ${millis} ms: ${JSON.stringify(stack?.status, null, 1)}`)
      })
    }
  }

  stop(): void {
    this.#kubectl.kill()
  }

  #note({ type, object }: { type: string; object: HeatStack }): void {
    // A busy API server can end a new watch with an error. The next one starts with every stack as it is.
    if (type === 'ERROR') {
      if (!this.#kubectl.killed) this.#kubectl = this.#open()
      return
    }
    const { name } = object.metadata
    this.#stacks.set(name, type === 'DELETED' ? 'gone' : object)
    this.#broken.set(name, new Set([...this.brokenRules(name), ...brokenConditionRules(object)]))
    this.#changes.emit(name)
  }
}
