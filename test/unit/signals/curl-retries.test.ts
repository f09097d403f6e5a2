import { once } from 'node:events'
import { createServer } from 'node:http'
import { expect, onTestFinished, test } from 'vitest'
import { SignalRouter } from '../../../src/engine/state/signal-router.ts'
import { readState } from '../../../src/engine/state/state.ts'
import { Secret } from '../../../src/hot/value/value.ts'
import { catalogue } from '../../../src/resources/catalogue.ts'
import { keepCommand, retryOptions } from '../../../src/resources/heat/wait/curl-retries.ts'
import { SignalHandler } from '../../../src/signals/endpoint.ts'
import { messagesIn, toSignal } from '../../../src/signals/message.ts'
import { freePort, outputOf } from '../../../testbed/process/process.ts'
import { attr, Guested, heat } from './guest.ts'

test.runIf(process.platform === 'linux').for(['WaitConditionHandle', 'SwiftSignalHandle'])(
  'the curl_cli of a %s sends again a signal whose answer was lost, which counts once',
  async (type) => {
    const port = await freePort()
    const signalUrl = `http://127.0.0.1:${port}/shop/test`
    const stack = new Guested({ signalUrl })
    await stack.apply({ resources: { handle: heat(type) }, outputs: { command: attr('handle', 'curl_cli') } })
    const state = () => readState(stack.store.documents)
    // Each signal takes effect and leaves the inbox before its retry comes.
    const inbox = {
      read: async () => ({ version: '1', entries: new Map() }),
      async add(entries: ReadonlyMap<string, Buffer>) {
        const signals = messagesIn(entries).map((message) => toSignal(message)!)
        stack.set({ signals })
        await stack.until(({ handledSignals }) => handledSignals.includes(signals[0]!.id))
        stack.set({ signals: [] })
        return true
      },
      async remove() {},
    }
    const states = { version: () => '1', read: async () => new SignalRouter({ state: state(), catalogue, signalUrl }) }
    const handler = new SignalHandler({ states, inboxOf: () => inbox, onError() {} })
    let requests = 0
    const proxy = createServer((request, response) => {
      void handler
        .answer(request, () => {})
        .then(({ status }) => response.writeHead(++requests === 1 ? 502 : status).end())
    })
    await once(proxy.listen(port, '127.0.0.1'), 'listening')
    onTestFinished(() => void proxy.close())
    const command = `${stack.outputs.command} --noproxy 127.0.0.1 --data-binary '{"status": "SUCCESS"}'`
    await outputOf('sh', ['-ec', `${command}; ${command}`])
    expect(requests).toBe(3)
    expect(state().at('handle')[0]!.data.get('signals')).toHaveProperty('size', 2)
  },
)

test('a handle that an earlier release made keeps its command, also through an update', () => {
  const address = { url: new Secret('https://new.example'), token: new Secret('token') }
  const data = new Map(Object.entries(keepCommand({ address, data: new Map([['url', 'https://old.example']]) })))
  expect([...data]).toEqual([['url', 'https://old.example']])
  expect(retryOptions({ data })).toBe('')
})
