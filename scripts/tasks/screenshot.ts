// Writes the README's picture of the dashboard, from the demo's failed stack.
import { startChromium } from '../../testbed/horizon/chromium.ts'
import { Daemon } from '../../testbed/process/process.ts'

const PICTURE = 'docs/dashboard.png'
const START_MILLIS = 300_000

const demo = new Daemon(process.execPath, ['scripts/tasks/demo.ts', '--keep'])
const browser = await startChromium()
try {
  const printed = (): string | undefined => /dashboard is at (\S+)\n/.exec(demo.logs())?.[1]
  await demo.untilReady(() => Promise.resolve(printed() !== undefined), START_MILLIS)
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 } })
  await page.goto(`${printed()}stacks/staging/new-shop`)
  await page.getByRole('link', { name: /^database\/server Nova/ }).waitFor()
  await page.screenshot({ path: PICTURE, animations: 'disabled' })
  console.log(`Wrote ${PICTURE}`)
} finally {
  await Promise.all([browser.close(), demo.kill('SIGINT', START_MILLIS)])
}
