// Preloaded into an operator. It stops the process, as SIGSTOP from outside could, at the worst moment: the intent to
// create a volume is durable and the request is made, but nothing has been written to the socket.
import { subscribe, unsubscribe } from 'node:diagnostics_channel'

function freeze(message: unknown): void {
  const { method, path } = (message as { request: { method: string; path: string } }).request
  if (method !== 'POST' || !path.endsWith('/volumes')) return
  unsubscribe('undici:request:create', freeze)
  process.kill(process.pid, 'SIGSTOP')
  // This is a worker thread, which runs on until the main thread has been scheduled to take the signal.
  Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 2000)
}

subscribe('undici:request:create', freeze)
