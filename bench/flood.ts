// Usage: node bench/flood.ts URL [SECONDS] [CONNECTIONS]
// Posts to a wait condition handle's URL without pause, half of the connections with a wrong token. It prints "flooding"
// at the first 200 and, when the time is up or on SIGTERM, one line of JSON with the number of each answer.
import { request } from 'node:http'
import { setTimeout as sleep } from 'node:timers/promises'

const [url = '', seconds = '60', connections = '32'] = process.argv.slice(2)
if (!/^http:\/\/.*\/[0-9a-f]{64}$/.test(url) || !(Number(seconds) > 0) || !(Number(connections) >= 1)) {
  console.error("usage: flood.ts URL [SECONDS] [CONNECTIONS], where URL is a handle's plain HTTP endpoint")
  process.exit(2)
}

const answers = new Map<string, number>()
let sent = 0

function post(target: string): Promise<string> {
  return new Promise((resolve) => {
    request(target, { method: 'POST' }, (response) => {
      response.resume().on('close', () => resolve(String(response.statusCode)))
    })
      .on('error', () => resolve('error'))
      .end(JSON.stringify({ id: `flood-${sent++}` }))
  })
}

async function keepPosting(target: string): Promise<never> {
  for (;;) {
    const answer = await post(target)
    if (answer === '200' && !answers.has(answer)) console.log('flooding')
    answers.set(answer, (answers.get(answer) ?? 0) + 1)
    if (answer === 'error') await sleep(100)
  }
}

function finish(): void {
  process.stdout.write(`${JSON.stringify(Object.fromEntries(answers))}\n`, () => process.exit())
}

process.once('SIGTERM', finish)
setTimeout(finish, Number(seconds) * 1000)
const wrong = url.slice(0, -64) + '0'.repeat(64)
await Promise.all(Array.from({ length: Number(connections) }, (_, index) => keepPosting(index % 2 ? wrong : url)))
