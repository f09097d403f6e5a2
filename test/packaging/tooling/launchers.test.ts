import { expect, test } from 'vitest'
import { isSupportedNode } from '../../../bin/launch.js'
import { run } from '../../../testbed/process/process.ts'

test.each(['heatstack-operator', 'kubectl-heat'])('%s refuses an old Node in one line', async (program) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.20.2'})`
  expect(await run(process.execPath, ['--import', pretend, `bin/${program}.js`, '--help'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: `${program} needs Node.js 22.19 or newer; this is 20.20.2.\n`,
  })
})

test.runIf(process.platform === 'linux').for([
  [[], undefined, '64'],
  [['--max-semi-space-size=32'], undefined, '64'],
  [[], '8', '8'],
] as const)('the operator, given %j and a pool of %s threads, runs with %s', async ([flags, given, expected]) => {
  const tell = `data:text/javascript,process.on('exit', () => console.log('threads', process.env.UV_THREADPOOL_SIZE))`
  const args = ['--import', tell, ...flags, 'bin/heatstack-operator.js', '--help']
  const { stdout } = await run(process.execPath, args, { env: { UV_THREADPOOL_SIZE: given } })
  expect(stdout).toContain(`threads ${expected}\n`)
})

test('the oldest supported Node is 22.19', () => {
  expect(['20.20.0', '22.9.0', '22.18.9', '22.19.0', '24.0.0'].filter(isSupportedNode)).toEqual(['22.19.0', '24.0.0'])
})
