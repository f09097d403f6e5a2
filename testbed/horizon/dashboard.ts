import { join } from 'node:path'
import type { Locator, Page } from 'playwright-core'

export type TemplateSource = { readonly file: string } | { readonly text: string } | { readonly url: string }

interface Account {
  readonly user: string
  readonly password: string
}

/** What a person does on Horizon's orchestration pages. */
export class Dashboard {
  readonly dialog: Locator
  readonly #page: Page
  readonly #url: string
  readonly #account: Account

  constructor(page: Page, url: string, account: Account) {
    this.#page = page
    this.#url = url
    this.#account = account
    this.dialog = page.locator('#modal_wrapper .modal.in:not(.loading) .modal-content').last()
    page.setDefaultTimeout(60_000)
  }

  async logIn(): Promise<void> {
    await this.open('stacks')
    await this.#page.locator('#id_username').fill(this.#account.user)
    await this.#page.locator('#id_password').fill(this.#account.password)
    await this.navigate(this.#page.locator('#loginBtn'))
  }

  async open(panel: string): Promise<void> {
    await this.#page.goto(`${this.#url}/project/${panel}/`)
  }

  /** Clicks, and waits for the page that this loads. */
  async navigate(target: Locator): Promise<void> {
    await Promise.all([this.#page.waitForEvent('load'), target.click()])
  }

  /** Saves a picture of the page, if HEATSTACK_TEST_SCREENSHOTS names a folder. */
  async screenshot(name: string): Promise<void> {
    const folder = process.env.HEATSTACK_TEST_SCREENSHOTS
    if (folder) await this.#page.screenshot({ path: join(folder, `${name}.png`), animations: 'disabled' })
  }

  /** The text of each row of the table with this id. */
  async rows(table: string): Promise<string[]> {
    const rows = this.#page.locator(`table#${table} > tbody > tr:not(.empty)`)
    await rows.first().waitFor()
    return (await rows.allInnerTexts()).map((text) => text.replaceAll(/\s+/g, ' ').trim())
  }

  /** Ends at the form for the parameters, or at the first form if the template is refused. */
  async startLaunch(source: TemplateSource, button = 'Launch Stack'): Promise<void> {
    await this.open('stacks')
    await this.#page.getByRole('link', { name: button }).click()
    await this.#giveTemplate(source)
  }

  async startChange(stack: string, source: TemplateSource): Promise<void> {
    await this.open('stacks')
    await (await this.#rowAction(stack, 'Change Stack Template')).click()
    await this.#giveTemplate(source)
  }

  parameter(name: string): Locator {
    return this.dialog.locator(`[name="__param_${name}"]`)
  }

  /** A stack that exists needs no name. */
  async submitStack(name?: string): Promise<void> {
    if (name) await this.dialog.locator('#id_stack_name').fill(name)
    await this.dialog.locator('#id_password').fill(this.#account.password)
    await this.dialog.locator('[type=submit]').click()
  }

  async act(stack: string, action: string): Promise<void> {
    await this.navigate(await this.#rowAction(stack, action))
  }

  /** Horizon's own polling changes the row. */
  async untilStatus(stack: string, status: string): Promise<void> {
    await this.#row(stack).getByText(status, { exact: true }).waitFor()
  }

  async deleteStack(stack: string): Promise<void> {
    await this.open('stacks')
    await (await this.#rowAction(stack, 'Delete Stack')).click()
    await this.navigate(this.dialog.locator('.btn-danger'))
    await this.#row(stack).waitFor({ state: 'detached' })
  }

  async openStack(stack: string): Promise<void> {
    await this.open('stacks')
    await this.navigate(this.#row(stack).getByRole('link', { name: stack, exact: true }))
  }

  /** Shows one tab of a stack's page, and gives its content. */
  async tab(name: string): Promise<Locator> {
    const link = this.#page.locator('#stack_details a', { hasText: name })
    await link.click()
    const content = this.#page.locator(`${await link.getAttribute('data-target')}.active`)
    await content.locator('.detail, table, svg, pre').first().waitFor()
    return content
  }

  #row(stack: string): Locator {
    return this.#page.locator(`table#stacks tr[data-display="${stack}"]`)
  }

  /** The first action is a button, and the others are in its menu. */
  async #rowAction(stack: string, action: string): Promise<Locator> {
    const item = this.#row(stack).getByText(action)
    if (!(await item.isVisible())) await this.#row(stack).locator('.dropdown-toggle').click()
    return item
  }

  async #giveTemplate(source: TemplateSource): Promise<void> {
    const { dialog } = this
    const kind = 'file' in source ? 'file' : 'text' in source ? 'raw' : 'url'
    const choice = dialog.locator('.themable-select', { has: this.#page.locator('#id_template_source') })
    await choice.locator('.dropdown-toggle').click()
    await choice.locator(`[data-select-value=${kind}]`).click()
    if ('file' in source) await dialog.locator('#id_template_upload').setInputFiles(source.file)
    else if ('text' in source) await dialog.locator('#id_template_data').fill(source.text)
    else await dialog.locator('#id_template_url').fill(source.url)
    await dialog.locator('[type=submit]').click()
    await dialog.locator('#id_timeout_mins, .alert-danger').first().waitFor()
  }
}
