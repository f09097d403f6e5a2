import { type DataObject, pathOf, SECRETS } from '../../src/kube/objects.ts'
import { loadState } from '../../src/store/load.ts'
import { line, Samples } from '../report.ts'
import { NAMESPACE, type Rig, stackNamed } from '../rig.ts'
import { scaled } from '../size.ts'
import { groupAfterValues } from '../templates.ts'

const [SMALL, LARGE, LARGEST] = [100, 1000, 2500]
const STACK = stackNamed('dependencies')

function specOf(count: number): object {
  return { template: { inline: groupAfterValues(count) } }
}

function kibibytes(texts: Iterable<string>, encoding: BufferEncoding): number {
  return [...texts].reduce((sum, text) => sum + Buffer.byteLength(text, encoding), 0) / 1024
}

/** The namespace has no Secrets but this stack's state. */
async function storedSize({ client }: Rig): Promise<number> {
  const stubs = await client.select(pathOf(SECRETS, { namespace: NAMESPACE }), '')
  const secrets = await Promise.all(stubs.map(({ metadata }) => client.find<DataObject>(pathOf(SECRETS, metadata))))
  return kibibytes(
    secrets.flatMap((secret) => Object.values(secret?.data ?? {})),
    'base64',
  )
}

async function unpackedSize({ client }: Rig): Promise<number> {
  const state = await loadState(client, STACK, { readOnly: true })
  if (state.kind === 'unreadable') throw new Error(state.message)
  return kibibytes(state.documents.values(), 'utf8')
}

const SIZES = { stored: storedSize, unpacked: unpackedSize }

/** How state grows with N, for N values and a group of N that depends on them. */
export async function dependencies(rig: Rig, rounds: number, percent: number): Promise<void> {
  const [small, large, largest] = [scaled(SMALL, percent), scaled(LARGE, percent), scaled(LARGEST, percent)]
  const samples = new Samples()
  for (let round = 0; round < rounds; round++) {
    for (const count of [small, large]) {
      await samples.time(`create: ${count}`, () => rig.create(STACK, specOf(count)))
      for (const [form, sizeOf] of Object.entries(SIZES))
        samples.add(`${form} state: ${count} (KiB)`, await sizeOf(rig))
      await rig.delete(STACK)
    }
  }
  samples.print()
  for (const form of Object.keys(SIZES)) {
    const name = `${form} state`
    samples.ratio(`${name}: ${large} / ${small}`, `${name}: ${large} (KiB)`, `${name}: ${small} (KiB)`, 'at most 12')
  }
  line(`${largest} with the default limits`, await rig.submit(STACK, specOf(largest)), 'Succeeded')
  line('workers that died', `${rig.operator.logs().split('a worker thread died').length - 1}`, '0')
}
