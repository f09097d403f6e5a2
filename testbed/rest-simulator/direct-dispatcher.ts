import { Dispatcher } from 'undici'
import type { HttpFrontEnd } from '../simulator/http-front-end.ts'

/** Gives the client's requests straight to a simulator, which takes far less time than a socket. */
export class DirectDispatcher extends Dispatcher {
  readonly #frontEnd: HttpFrontEnd

  constructor(frontEnd: HttpFrontEnd) {
    super()
    this.#frontEnd = frontEnd
  }

  override dispatch(options: Dispatcher.DispatchOptions, handler: Dispatcher.DispatchHandler): boolean {
    const controller = { aborted: false, paused: false, reason: null, abort() {}, pause() {}, resume() {} }
    const headers = Object.entries(options.headers ?? {}).map(([name, value]) => [name.toLowerCase(), value])
    const request = { method: options.method, url: options.path, headers: Object.fromEntries(headers) }
    handler.onRequestStart?.(controller, undefined)
    void this.#frontEnd.answer(request, typeof options.body === 'string' ? options.body : '').then((answer) => {
      if (answer === 'none') return
      if (answer === 'drop') return handler.onResponseError?.(controller, new Error('other side closed'))
      handler.onResponseStart?.(controller, answer.status, answer.headers)
      if (answer.body && options.method !== 'HEAD') handler.onResponseData?.(controller, Buffer.from(answer.body))
      handler.onResponseEnd?.(controller, {})
    })
    return true
  }
}
