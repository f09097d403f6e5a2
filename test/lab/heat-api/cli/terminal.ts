import { spawn } from 'node:child_process'
import { cpSync } from 'node:fs'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { setTimeout as sleep } from 'node:timers/promises'
import { temporaryFolder } from '../../../../testbed/process/process.ts'

/** What `JSON.parse` gives, or a text. */
export type Printed = ReturnType<typeof JSON.parse>

export interface Answer {
  readonly command: string
  readonly code: number
  readonly stdout: string
  readonly stderr: string
}

export interface Login {
  /** The API's URL, with the project. */
  readonly url: string
  readonly token: string
  readonly variables: Readonly<Record<string, string>>
}

const WAIT_MILLIS = 180_000

export function parsed(stdout: string): Printed {
  try {
    return JSON.parse(stdout)
  } catch {
    return stdout
  }
}

/** A user's terminal, with `openstack` and `heat` pointed at one API, in a copy of the folder `templates`. */
export class Terminal {
  readonly login: Login
  readonly folder = temporaryFolder('terminal')
  /** Of every command but those of `look` and `until`. */
  readonly answers: Answer[] = []
  /** Those that the installed clients have. */
  readonly verbs: Promise<string[]>
  readonly #child
  readonly #lines: AsyncIterator<string>

  constructor(login: Login) {
    this.login = login
    cpSync(join(import.meta.dirname, 'templates'), this.folder.path, { recursive: true })
    this.#child = spawn('/usr/bin/python3', [join(import.meta.dirname, 'clients.py')], {
      cwd: this.folder.path,
      env: { ...login.variables, HEAT_URL: login.url, HEAT_TOKEN: login.token, HOME: this.folder.path },
      stdio: ['pipe', 'pipe', 'inherit'],
    })
    this.#lines = createInterface(this.#child.stdout)[Symbol.asyncIterator]()
    this.verbs = this.#next()
  }

  /** Throws unless the command succeeds. */
  async run(command: string): Promise<Printed> {
    const answer = await this.#send(command)
    this.answers.push(answer)
    return this.#printed(answer)
  }

  /** Throws if the command succeeds. */
  async fail(command: string): Promise<Answer> {
    const answer = await this.#send(command)
    this.answers.push(answer)
    if (answer.code === 0) throw new Error(`${command} succeeded at ${this.login.url}:\n${answer.stdout}`)
    return answer
  }

  /** For a command that prints how far the stack has come, which is a matter of chance. */
  async start(command: string): Promise<void> {
    await this.look(command)
    this.answers.push({ command, code: 0, stdout: '', stderr: '' })
  }

  /** Runs a command whose answer is not compared. */
  async look(command: string): Promise<Printed> {
    return this.#printed(await this.#send(command))
  }

  /** Repeats a command until all that it prints matches. */
  async until(command: string, pattern: RegExp): Promise<void> {
    for (const deadline = Date.now() + WAIT_MILLIS; ; await sleep(1000)) {
      const { stdout, stderr } = await this.#send(command)
      if (pattern.test(stdout + stderr)) return
      if (Date.now() > deadline) throw new Error(`${command} never matched ${pattern}:\n${stdout}${stderr}`)
    }
  }

  untilStatus(stack: string, status: string): Promise<void> {
    return this.until(`openstack stack show ${stack} --no-resolve-outputs -f value -c stack_status`, new RegExp(status))
  }

  close(): void {
    this.#child.kill()
    this.folder.remove()
  }

  #printed({ command, code, stdout, stderr }: Answer): Printed {
    if (code !== 0) throw new Error(`${command} failed at ${this.login.url}:\n${stdout}${stderr}`)
    return parsed(stdout)
  }

  async #send(command: string): Promise<Answer> {
    await this.verbs
    this.#child.stdin.write(`${JSON.stringify(command)}\n`)
    return { command, ...(await this.#next()) }
  }

  async #next(): Promise<Printed> {
    const { done, value } = await this.#lines.next()
    if (done) throw new Error('clients.py has exited')
    return JSON.parse(value)
  }
}
