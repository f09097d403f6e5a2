import axe from 'axe-core'
import type { Browser, Page } from 'playwright-core'
import { expect } from 'vitest'

const PATIENCE_MILLIS = 60_000

/** A tab, with all that went wrong in it: errors, breaches of the policy, and requests to other places. */
export async function openTab(browser: Browser, url: string) {
  const page = await browser.newPage({ viewport: { width: 1360, height: 860 }, reducedMotion: 'reduce' })
  page.setDefaultTimeout(PATIENCE_MILLIS)
  const faults: string[] = []
  page.on('pageerror', (error) => faults.push(error.message))
  page.on('console', (message) => {
    if (message.type() === 'error' && !message.text().startsWith('Failed to load resource')) faults.push(message.text())
  })
  page.on('request', (request) => {
    if (new URL(request.url()).origin !== new URL(url).origin) faults.push(request.url())
  })
  await page.goto(url)
  return {
    page,
    faults,
    see: (text: string | RegExp) => page.getByText(text).first().waitFor(),
    press: (name: string | RegExp) => page.getByRole('button', { name, exact: true }).last().click(),
    follow: (name: string | RegExp) => page.getByRole('link', { name, exact: true }).first().click(),
    async retype(name: string | RegExp, text: string) {
      await page.getByRole('textbox', { name }).press('ControlOrMeta+a')
      await page.keyboard.press('Delete')
      await page.keyboard.insertText(text)
    },
    async pressInMenu(name: string) {
      await page.getByText('More', { exact: true }).click()
      await page.locator('.menu').getByRole('button', { name, exact: true }).click()
    },
    acceptLoss: (stack: string) => page.getByLabel('to accept the loss').fill(stack),
    pick: (label: string, name: string, content: string | Buffer) =>
      page.getByLabel(label).setInputFiles({ name, mimeType: '', buffer: Buffer.from(content) }),
    untilState: (state: string) => page.locator('.heading .badge', { hasText: state }).waitFor(),
  }
}

export async function expectAccessible(page: Page) {
  await page.evaluate(`if (!globalThis.axe) { ${axe.source} }`)
  const { violations } = await page.evaluate<axe.AxeResults>("axe.run({ resultTypes: ['violations'], preload: false })")
  expect(
    violations.flatMap(({ id, nodes }) => nodes.map(({ html, failureSummary }) => `${id}: ${html} ${failureSummary}`)),
  ).toEqual([])
  expect(await page.evaluate('document.documentElement.scrollWidth - innerWidth')).toBeLessThanOrEqual(0)
}
