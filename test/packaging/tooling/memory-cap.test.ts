import { existsSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { MemoryCap } from '../../../testbed/process/memory-cap.ts'
import { Daemon } from '../../../testbed/process/process.ts'

async function runCapped(script: string, watchdogOnly: boolean) {
  const cap = new MemoryCap(128, { watchdogOnly })
  const [program, args] = cap.nodeCommand(['--eval', script])
  const daemon = new Daemon(program, args)
  cap.enforce(daemon)
  const { signal } = await daemon.exited
  const left = args.filter((word) => word.startsWith('/sys/') && existsSync(word))
  return { signal, exceeded: cap.exceeded, printed: daemon.logs().trim(), left }
}

describe.runIf(process.platform === 'linux').for([false, true])('with watchdogOnly: %s', (watchdogOnly) => {
  test('a program within the cap is told of it, and ends by itself', async () => {
    const outcome = await runCapped('console.log(`${process.constrainedMemory() / 2 ** 20}`)', watchdogOnly)
    expect(outcome).toEqual({ signal: null, exceeded: false, printed: '128', left: [] })
  })

  test('a program past the cap is killed', async () => {
    const script = 'const held = Buffer.alloc(160 * 2 ** 20, 1); setInterval(() => held.length, 1000)'
    expect(await runCapped(script, watchdogOnly)).toEqual({ signal: 'SIGKILL', exceeded: true, printed: '', left: [] })
  })
})
