import { join } from 'node:path'
import type { Page } from 'playwright-core'
import { HEAT_STACKS } from '../../src/api/heat-stack.ts'
import { API_VERSION, KIND } from '../../src/api/names.ts'
import { pathOf } from '../../src/kube/objects.ts'
import { startDashboard } from '../../testbed/dashboard/dashboard.ts'
import { startChromium } from '../../testbed/horizon/chromium.ts'
import { Samples } from '../report.ts'
import { NAMESPACE, type Rig, stackNamed } from '../rig.ts'
import { groupOfValues, independentValues, numbered } from '../templates.ts'

const PLUGIN = join(import.meta.dirname, '../../bin/kubectl-heat.js')
const [STACKS, RESOURCES] = [1000, 10_000]

/** The list reads only HeatStacks, so the stacks are copies of one that has run, with its status. */
async function addStacks(rig: Rig): Promise<void> {
  const spec = { template: { inline: independentValues(10) } }
  await rig.create(stackNamed('original'), spec)
  const original = await rig.client.find(pathOf(HEAT_STACKS, stackNamed('original')))
  await rig.operator.kill('SIGTERM')
  const copy = async (name: string): Promise<void> => {
    const object = { apiVersion: API_VERSION, kind: KIND, metadata: { name }, spec }
    const { metadata } = await rig.client.create(pathOf(HEAT_STACKS, { namespace: NAMESPACE }), object)
    await rig.client.replace(`${pathOf(HEAT_STACKS, metadata)}/status`, { ...original, metadata })
  }
  await Promise.all(numbered(STACKS - 2, (index) => copy(`stack-${index}`)))
}

/** The page of a stack that is not ready also loads its templates, to show what has not started. */
async function whileNotReady(rig: Rig, work: () => Promise<void>): Promise<void> {
  const path = `${pathOf(HEAT_STACKS, stackNamed('large'))}/status`
  const { metadata } = await rig.client.patch(path, { status: { observedGeneration: 0 } })
  await work()
  await rig.client.patch(path, { status: { observedGeneration: metadata.generation } })
}

async function browse(rig: Rig, page: Page, url: string, samples: Samples): Promise<void> {
  const step = (name: string, action: () => Promise<unknown>, result: string): Promise<void> =>
    samples.time(name, async () => {
      await action()
      await page.locator(result).first().waitFor()
    })
  const search = (text: string): Promise<void> => page.locator('[type=search]').fill(text)
  await step(`open ${STACKS} stacks, just after the start`, () => page.goto(url), `[aria-rowcount="${STACKS + 1}"]`)
  await step(`open ${STACKS} stacks again`, () => page.goto(url), `[aria-rowcount="${STACKS + 1}"]`)
  await step('search them', () => search('large'), '[aria-rowcount="2"]')
  const openLarge = (): Promise<unknown> => page.goto(`${url}stacks/${NAMESPACE}/large`)
  await step(`open ${RESOURCES} resources`, openLarge, '.node.folded')
  await step('unfold them in the graph', () => page.locator('.node button').click(), '.node.frame')
  await step('list them', () => page.locator('.tabs [href$=resources]').click(), `[aria-rowcount="${RESOURCES + 2}"]`)
  await step('search those', () => search('group/9999'), '[aria-rowcount="2"]')
  await step('open one of them', () => page.locator('.row-link').click(), '.panel h3')
  await page.goto('about:blank')
  await whileNotReady(rig, () => step('open them while the stack is not ready', openLarge, '.node.folded'))
}

/** From a navigation or a click in Chromium until its result is on the page. Each round has a new dashboard and tab. */
export async function dashboard(rig: Rig, rounds: number): Promise<void> {
  await rig.create(stackNamed('large'), { template: { inline: groupOfValues(RESOURCES) } })
  await addStacks(rig)
  const samples = new Samples()
  const browser = await startChromium()
  try {
    for (let round = 0; round < rounds; round++) {
      const page = await browser.newPage()
      const { url, daemon } = await samples.time('start', () => startDashboard(PLUGIN, rig.cluster.kubeconfig))
      await browse(rig, page, url, samples).finally(() => Promise.all([daemon.kill(), page.close()]))
    }
  } finally {
    await browser.close()
  }
  samples.print()
}
