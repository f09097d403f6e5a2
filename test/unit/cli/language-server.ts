import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { pathToFileURL } from 'node:url'
import {
  createMessageConnection,
  type MessageConnection,
  StreamMessageReader,
  StreamMessageWriter,
} from 'vscode-jsonrpc/node'

const SERVER = join(import.meta.dirname, '../../../node_modules/yaml-language-server/bin/yaml-language-server')

interface Diagnostic {
  readonly message: string
  readonly source?: string
  readonly range: { readonly start: { readonly line: number } }
}

/** The real yaml-language-server, as an editor drives it. In a text, § marks the cursor. */
export class LanguageServer {
  readonly #process = spawn(process.execPath, [SERVER, '--stdio'], { stdio: ['pipe', 'pipe', 'inherit'] })
  readonly #connection: MessageConnection = createMessageConnection(
    new StreamMessageReader(this.#process.stdout),
    new StreamMessageWriter(this.#process.stdin),
  )
  readonly #waiting = new Map<string, (diagnostics: Diagnostic[]) => void>()
  #opened = 0

  /** Each kind of document has its schema in `KIND.json` in the folder. */
  static async start(folder: string, kinds: readonly string[]) {
    const server = new LanguageServer()
    const connection = server.#connection
    const schemas = Object.fromEntries(
      kinds.map((kind) => [pathToFileURL(join(folder, `${kind}.json`)).href, `*.${kind}.yaml`]),
    )
    // The schema stores are off, so that the server uses no network.
    const yaml = {
      schemas,
      validate: true,
      hover: true,
      completion: true,
      schemaStore: { enable: false },
      kubernetesCRDStore: { enable: false },
    }
    const configured = Promise.withResolvers<void>()
    connection.onRequest('workspace/configuration', ({ items }: { items: { section: string }[] }) => {
      configured.resolve()
      return items.map(({ section }) => (section === 'yaml' ? yaml : {}))
    })
    connection.onRequest(() => null)
    connection.onNotification('textDocument/publishDiagnostics', ({ uri, diagnostics }) =>
      server.#waiting.get(uri)?.(diagnostics),
    )
    connection.listen()
    await connection.sendRequest('initialize', {
      processId: process.pid,
      rootUri: pathToFileURL(folder).href,
      capabilities: { workspace: { configuration: true } },
    })
    await connection.sendNotification('initialized', {})
    await configured.promise
    await server.errors(kinds[0]!, '{}')
    return server
  }

  async complete(kind: string, text: string): Promise<string[]> {
    const { items } = await this.#ask<{ items: { label: string }[] }>('textDocument/completion', kind, text)
    return items.map(({ label }) => label)
  }

  async hover(kind: string, text: string): Promise<string> {
    return (
      await this.#ask<{ contents: { value: string } }>('textDocument/hover', kind, text)
    ).contents.value.replaceAll('\\', '')
  }

  /** What the schema has against the text, each as `line: message`. The parser's own complaints are left out. */
  async errors(kind: string, text: string): Promise<string[]> {
    const uri = await this.#open(kind, text)
    const diagnostics = await new Promise<Diagnostic[]>((resolve) => this.#waiting.set(uri, resolve))
    await this.#connection.sendNotification('textDocument/didClose', { textDocument: { uri } })
    return diagnostics
      .filter(({ source }) => source?.startsWith('yaml-schema'))
      .map(({ range, message }) => `${range.start.line + 1}: ${message}`)
  }

  stop() {
    this.#connection.dispose()
    this.#process.kill()
  }

  async #open(kind: string, text: string) {
    const uri = `file:///${++this.#opened}.${kind}.yaml`
    await this.#connection.sendNotification('textDocument/didOpen', {
      textDocument: { uri, languageId: 'yaml', version: 1, text },
    })
    return uri
  }

  async #ask<T>(method: string, kind: string, text: string): Promise<T> {
    const lines = text.slice(0, text.indexOf('§')).split('\n')
    const position = { line: lines.length - 1, character: lines.at(-1)!.length }
    return this.#connection.sendRequest<T>(method, {
      textDocument: { uri: await this.#open(kind, text.replace('§', '')) },
      position,
    })
  }
}
