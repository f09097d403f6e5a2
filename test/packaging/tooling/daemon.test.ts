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

test('a port is given out once, although no server listens there yet', async () => {
  const script = `
    import { freePort } from './testbed/process/process.ts'
    const ports = new Set()
    for (let count = 0; count < 500; count++) ports.add(await freePort())
    process.stdout.write(String(ports.size))`
  expect(await run(process.execPath, ['--input-type=module', '-e', script])).toMatchObject({ code: 0, stdout: '500' })
})
