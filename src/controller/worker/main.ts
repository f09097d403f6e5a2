// The entry point of a worker thread.
import { enableCompileCache } from 'node:module'
import { parentPort, workerData } from 'node:worker_threads'
import type { WorkerData } from '../threads/messages.ts'

// The setting is per thread, and applies only to modules that are loaded after it.
enableCompileCache()
const { runWorker } = await import('./run.ts')
if (parentPort) await runWorker(parentPort, workerData as WorkerData)
// In a worker this ends only the thread, and its connections with it.
process.exit()
