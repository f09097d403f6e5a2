import { existsSync } from 'node:fs'
import { expect, test } from 'vitest'
import { answersOk, Daemon, freePort, run } from '../../../testbed/process/process.ts'

test('servers and temporary folders go even when their owner is killed', async () => {
  const port = await freePort()
  const owner = `
    import { answersOk, Daemon, temporaryFolder } from './testbed/process/process.ts'
    const server = new Daemon(process.execPath, ['-e', 'http.createServer((_, r) => r.end()).listen(${port}, "127.0.0.1")'])
    await server.untilReady(() => answersOk('http://127.0.0.1:${port}'))
    process.stdout.write(temporaryFolder('owner').path, () => process.kill(process.pid, 'SIGKILL'))`
  const { signal, stdout: folder } = await run(process.execPath, ['--input-type=module', '-e', owner])
  expect([signal, folder]).toEqual(['SIGKILL', expect.stringContaining('heatstack-owner-')])
  await expect.poll(() => existsSync(folder), { timeout: 30_000 }).toBe(false)
  await expect(answersOk(`http://127.0.0.1:${port}`)).rejects.toThrow('fetch failed')
})

test('a server that exits early is reported with its log', async () => {
  const daemon = new Daemon('sh', ['-c', 'echo no such flag >&2; exit 2'])
  await expect(daemon.untilReady(async () => false)).rejects.toThrow('sh exited before it was ready:\nno such flag')
})
