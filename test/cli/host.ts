import { AsyncLocalStorage } from 'node:async_hooks'

// Runs the built program's `main` once for each message, so that its modules are loaded only once.
const { main } = await import(process.argv[2]!)
const outputs = new AsyncLocalStorage<{ stdout: string; stderr: string }>()

for (const stream of ['stdout', 'stderr'] as const) {
  process[stream].write = (text: string | Uint8Array) => {
    const output = outputs.getStore()
    if (output) output[stream] += String(text)
    return true
  }
}
process.stdout.setMaxListeners(0)

process.on('message', ({ id, args }: { id: number; args: string[] }) => {
  const output = { stdout: '', stderr: '' }
  outputs
    .run(output, () => main(args))
    .catch((error: Error) => void (output.stderr += error.stack))
    .then((code = -1) => process.send!({ id, code, ...output }))
})
process.on('disconnect', () => process.exit())
