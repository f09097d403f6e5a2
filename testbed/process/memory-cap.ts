import { randomUUID } from 'node:crypto'
import { existsSync, mkdirSync, readFileSync, rmdirSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { afterOurDeath, type Daemon } from './process.ts'

const MIB = 2 ** 20
const WATCH_MILLIS = 100

/** Version 1, and then version 2. `own` finds this process's group in /proc/self/cgroup. */
const HIERARCHIES = [
  {
    own: /^\d+:memory:(.*)$/m,
    mount: '/sys/fs/cgroup/memory',
    limit: 'memory.limit_in_bytes',
    swap: 'memory.swappiness',
    events: 'memory.oom_control',
  },
  { own: /^0::(.*)$/m, mount: '/sys/fs/cgroup', limit: 'memory.max', swap: 'memory.swap.max', events: 'memory.events' },
] as const

interface Cgroup {
  readonly path: string
  hasKilled(): boolean
  remove(): void
}

/** A child of this process's own group, whose limits therefore still apply. Undefined if the machine refuses one. */
function makeCgroup(bytes: number): Cgroup | undefined {
  const groups = readFileSync('/proc/self/cgroup', 'utf8')
  const hierarchy = HIERARCHIES.find(({ own }) => own.test(groups))
  if (!hierarchy) return undefined
  const { own, mount, limit, swap, events } = hierarchy
  const path = join(mount, own.exec(groups)?.[1] ?? '', `heatstack-${randomUUID()}`)
  try {
    mkdirSync(path)
    writeFileSync(join(path, limit), `${bytes}`, { flag: 'r+' })
    if (existsSync(join(path, swap))) writeFileSync(join(path, swap), '0')
  } catch {
    if (existsSync(path)) rmdirSync(path)
    return undefined
  }
  const disarm = afterOurDeath('for _ in 1 2 3 4 5; do sleep 1; rmdir "$1" && break; done', path)
  return {
    path,
    hasKilled: () => /^oom_kill [1-9]/m.test(readFileSync(join(path, events), 'utf8')),
    remove(): void {
      rmdirSync(path)
      disarm()
    },
  }
}

/** `VmHWM` is the peak. NaN once the process has ended. */
export function residentMib(pid: number | undefined, field: 'VmRSS' | 'VmHWM'): number {
  try {
    return Number(new RegExp(`${field}:\\s*(\\d+)`).exec(readFileSync(`/proc/${pid}/status`, 'utf8'))?.[1]) / 1024
  } catch {
    return NaN
  }
}

/** Node's flag that makes a program take this for its container's limit. It enforces nothing. */
export function pretendMemoryLimit(mebibytes: number): string {
  return `--import=data:text/javascript,process.constrainedMemory=()=>${mebibytes * MIB}`
}

/** A container's memory limit for one Node process on Linux: a cgroup if the machine gives one, or else a watchdog. */
export class MemoryCap {
  /** The process was killed for its memory. It is set by the time that `exited` resolves. */
  exceeded = false
  readonly mebibytes: number
  readonly #cgroup: Cgroup | undefined

  constructor(mebibytes: number, { watchdogOnly = false }: { readonly watchdogOnly?: boolean } = {}) {
    this.mebibytes = mebibytes
    this.#cgroup = watchdogOnly ? undefined : makeCgroup(mebibytes * MIB)
  }

  get description(): string {
    return `${this.mebibytes} MiB, enforced by ${this.#cgroup ? 'a cgroup' : 'a watchdog on resident memory'}`
  }

  /** Node reads its limit as it starts, so a shell joins the group first and then becomes Node. */
  nodeCommand(args: readonly string[]): [program: string, args: string[]] {
    if (!this.#cgroup) return [process.execPath, [pretendMemoryLimit(this.mebibytes), ...args]]
    return ['/bin/sh', ['-c', 'echo $$ > "$0/cgroup.procs" && exec "$@"', this.#cgroup.path, process.execPath, ...args]]
  }

  /** Call it as soon as `nodeCommand` has been started. The cap is removed when the process ends. */
  enforce(daemon: Daemon): void {
    const cgroup = this.#cgroup
    const check = (): void => {
      this.exceeded ||= residentMib(daemon.pid, 'VmHWM') > this.mebibytes
      if (this.exceeded) daemon.signal('SIGKILL')
    }
    const watchdog = cgroup ? undefined : setInterval(check, WATCH_MILLIS).unref()
    void daemon.exited.then(() => {
      clearInterval(watchdog)
      this.exceeded ||= cgroup?.hasKilled() === true
      cgroup?.remove()
    })
  }
}
