import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { type DataObject, pathOf, SECRETS } from '../../src/kube/objects.ts'
import { Daemon, freePort } from '../../testbed/process/process.ts'
import { figure, line, median } from '../report.ts'
import { Rig, stackNamed } from '../rig.ts'
import { hot } from '../templates.ts'
import { describeTimes, smallStacksDuring } from './neighbours.ts'

const SENDER = join(import.meta.dirname, '../flood.ts')
const SECONDS = 10

/** A new one each time, so that every flood begins with the burst that a fresh token is allowed. */
async function handleUrl(rig: Rig, name: string): Promise<string> {
  const inline = hot({
    resources: { handle: { type: 'OS::Heat::WaitConditionHandle' } },
    outputs: { url: { value: { get_attr: ['handle', 'endpoint'] } } },
  })
  await rig.create(stackNamed(name), { template: { inline }, outputsTo: { secret: name } })
  const secret = await rig.client.find<DataObject>(pathOf(SECRETS, stackNamed(name)))
  return Buffer.from(secret?.data?.url ?? '', 'base64').toString()
}

async function compare(rig: Rig, rounds: number): Promise<void> {
  const times = { quiet: [] as number[], flooded: [] as number[] }
  await smallStacksDuring(rig, sleep(SECONDS * 1000))
  for (let round = 0; round < rounds; round++) {
    times.quiet.push(...(await smallStacksDuring(rig, sleep(SECONDS * 1000))))
    // A real sender has processors of its own.
    const sender = new Daemon('nice', [
      '-n',
      '19',
      process.execPath,
      SENDER,
      await handleUrl(rig, `handle-${round}`),
      `${SECONDS}`,
    ])
    await sender.untilReady(async () => sender.logs().includes('flooding'))
    times.flooded.push(...(await smallStacksDuring(rig, sender.exited)))
    line(`answers in ${SECONDS} s`, sender.logs().trim().split('\n').at(-1) ?? '')
    await rig.delete(stackNamed(`handle-${round}`))
  }
  for (const [when, samples] of Object.entries(times)) line(`one resource, ${when}`, describeTimes(samples))
  line('flooded / quiet', `${figure(median(times.flooded) / median(times.quiet))} x`)
}

/** A one-resource stack's time to Ready, with and without a flood of valid signals to another stack. */
export async function signals(rounds: number): Promise<void> {
  const address = `127.0.0.1:${await freePort()}`
  await Rig.run([`--signal-address=${address}`, `--signal-url=http://${address}`], (rig) => compare(rig, rounds))
}
