import { keyOf, type ObjectName } from '../../kube/objects.ts'

/** A namespace has up to 63 characters and a name 253, all of them ASCII. */
const KEY_BYTES = 320

/** The stack whose code a worker ran last. It is in shared memory, so the main thread can read it once the worker is dead. */
export class ActiveStack {
  readonly memory: SharedArrayBuffer
  readonly #bytes: Buffer
  #written = ''

  constructor(memory = new SharedArrayBuffer(KEY_BYTES)) {
    this.memory = memory
    this.#bytes = Buffer.from(memory)
  }

  /** Empty until a stack has run. */
  get key(): string {
    return this.#bytes.toString('latin1', 0, this.#bytes.indexOf(0))
  }

  set(stack: ObjectName): void {
    const key = keyOf(stack)
    if (key !== this.#written) this.#bytes.write(`${key}\0`, 'latin1')
    this.#written = key
  }
}
