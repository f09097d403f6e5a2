import { spawn } from 'node:child_process'
import { randomInt } from 'node:crypto'
import { createSocket } from 'node:dgram'
import { type EventEmitter, once } from 'node:events'
import { mkdtempSync, rmSync } from 'node:fs'
import { createServer } from 'node:net'
import { tmpdir } from 'node:os'
import { basename, join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'

export interface Exit {
  readonly code: number | null
  readonly signal: NodeJS.Signals | null
}

export interface Outcome extends Exit {
  readonly stdout: string
  readonly stderr: string
}

export interface RunOptions {
  readonly input?: string
  readonly cwd?: string
  /** Added to this process's environment. */
  readonly env?: NodeJS.ProcessEnv
}

/**
 * Runs a shell script once this process is gone, even by SIGKILL, unless the returned function was called first.
 * The kernel closes the pipe that the shell reads, which no exit handler could promise.
 */
export function afterOurDeath(script: string, argument: string): () => void {
  const guard = spawn('/bin/sh', ['-c', `read -r _ || { ${script}; }`, 'guard', argument], {
    stdio: ['pipe', 'ignore', 'ignore'],
    detached: true,
  })
  guard.unref()
  guard.stdin.on('error', () => {})
  return () => void guard.stdin.end('\n')
}

export interface TemporaryFolder {
  readonly path: string
  remove(): void
}

export function temporaryFolder(purpose: string): TemporaryFolder {
  const path = mkdtempSync(join(tmpdir(), `heatstack-${purpose}-`))
  const disarm = afterOurDeath('sleep 1; rm -rf "$1"', path)
  return {
    path,
    remove() {
      rmSync(path, { recursive: true, force: true })
      disarm()
    },
  }
}

/** Runs a program to its end, whatever its exit code. */
export function run(program: string, args: readonly string[], options: RunOptions = {}): Promise<Outcome> {
  return new Promise((resolve, reject) => {
    const child = spawn(program, args, { cwd: options.cwd, env: { ...process.env, ...options.env } })
    const output = { stdout: '', stderr: '' }
    child.stdout.setEncoding('utf8').on('data', (text: string) => (output.stdout += text))
    child.stderr.setEncoding('utf8').on('data', (text: string) => (output.stderr += text))
    child.stdin.on('error', () => {}).end(options.input)
    child.on('error', reject).on('close', (code, signal) => resolve({ code, signal, ...output }))
  })
}

/** A program's standard output. Throws with all that it printed unless it exits with 0. */
export async function outputOf(program: string, args: readonly string[], options?: RunOptions): Promise<string> {
  const { code, stdout, stderr } = await run(program, args, options)
  if (code !== 0) throw new Error(`${program} ${args.join(' ')} exited with ${code}:\n${stderr}${stdout}`)
  return stdout
}

/** A server that never outlives the process that started it. */
export class Daemon {
  readonly exited: Promise<Exit>
  readonly #name: string
  readonly #child
  #output = ''
  #running = true

  constructor(program: string, args: readonly string[], env?: NodeJS.ProcessEnv) {
    this.#name = basename(program)
    // In its own process group, so that Ctrl-C leaves it up while its owner cleans up.
    const child = spawn(program, args, { env: { ...process.env, ...env }, stdio: 'pipe', detached: true })
    const disarm = child.pid === undefined ? undefined : afterOurDeath('kill -9 "$1"', String(child.pid))
    for (const stream of [child.stdout, child.stderr]) {
      stream.setEncoding('utf8').on('data', (text: string) => (this.#output += text))
    }
    child.on('error', (error) => (this.#output += `${error.message}\n`))
    this.#child = child
    this.exited = new Promise((resolve) => {
      child.on('close', (code, signal) => {
        this.#running = false
        disarm?.()
        resolve({ code, signal })
      })
    })
  }

  get pid(): number | undefined {
    return this.#child.pid
  }

  /** Standard output and error so far. */
  logs(): string {
    return this.#output
  }

  /** Only sends the signal: await `exited` for the end. */
  signal(signal: NodeJS.Signals): void {
    this.#child.kill(signal)
  }

  /** Sends the signal and waits for the exit, with SIGKILL after `graceMillis`. */
  async kill(signal: NodeJS.Signals = 'SIGKILL', graceMillis = 20_000): Promise<Exit> {
    this.signal(signal)
    const timer = setTimeout(() => this.signal('SIGKILL'), graceMillis)
    return this.exited.finally(() => clearTimeout(timer))
  }

  /** Polls until `probe` gives true. If the program exits or time runs out first, ends it and throws with its log. */
  async untilReady(probe: () => Promise<boolean>, timeoutMillis = 120_000): Promise<void> {
    const deadline = Date.now() + timeoutMillis
    while (!(await probe().catch(() => false))) {
      if (!this.#running || Date.now() > deadline) {
        const what = this.#running ? `was not ready after ${timeoutMillis / 1000} s` : 'exited before it was ready'
        await this.kill()
        throw new Error(`${this.#name} ${what}:\n${this.#output.slice(-4000)}`)
      }
      await sleep(150)
    }
  }
}

export async function answersOk(url: string): Promise<boolean> {
  const response = await fetch(url, { signal: AbortSignal.timeout(5000) })
  await response.body?.cancel()
  return response.ok
}

/** False if the address is in use. */
async function binds(socket: EventEmitter): Promise<boolean> {
  try {
    await once(socket, 'listening')
    return true
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code === 'EADDRINUSE') return false
    throw error
  }
}

/**
 * A TCP port below the kernel's ephemeral range, so that no outgoing connection takes it while its server restarts.
 * This process keeps the UDP port of that number, so no other caller is given it before its server has started.
 */
export async function freePort(): Promise<number> {
  for (;;) {
    const port = randomInt(20_000, 32_000)
    const reservation = createSocket('udp4').bind(port, '127.0.0.1').unref()
    if (await binds(reservation)) {
      const probe = createServer().listen(port, '127.0.0.1')
      if (await binds(probe)) return once(probe.close(), 'close').then(() => port)
    }
    reservation.close()
  }
}
