import { expect, test } from 'vitest'
import { isSupportedNode } from '../../../bin/launch.js'
import { IMAGE_ENVIRONMENT, IMAGE_NODE_FLAGS } from '../../../testbed/operator/image-settings.ts'
import { run } from '../../../testbed/process/process.ts'

test.each(['heatstack-operator', 'kubectl-heat'])('%s refuses an old Node in one line', async (program) => {
  const pretend = `data:text/javascript,Object.defineProperty(process.versions,'node',{value:'20.20.2'})`
  expect(await run(process.execPath, ['--import', pretend, `bin/${program}.js`, '--help'])).toMatchObject({
    code: 1,
    stdout: '',
    stderr: `${program} needs Node.js 22.19 or newer; this is 20.20.2.\n`,
  })
})

test('the image gives the operator a small young generation and 64 threads for name look-ups, and Node accepts its flags', async () => {
  expect(IMAGE_NODE_FLAGS).toContain('--max-semi-space-size=8')
  expect(IMAGE_ENVIRONMENT).toMatchObject({ UV_THREADPOOL_SIZE: '64', MALLOC_ARENA_MAX: '2' })
  expect(await run(process.execPath, [...IMAGE_NODE_FLAGS, '--eval=0'])).toMatchObject({ code: 0, stderr: '' })
})

test('the oldest supported Node is 22.19', () => {
  expect(['20.20.0', '22.9.0', '22.18.9', '22.19.0', '24.0.0'].filter(isSupportedNode)).toEqual(['22.19.0', '24.0.0'])
})
