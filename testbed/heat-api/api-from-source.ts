import { enableCompileCache } from 'node:module'

// Spares every start but the first from stripping types and compiling again.
enableCompileCache()
const { main } = await import('../../src/heat-api/main.ts')
process.exitCode = await main(process.argv.slice(2))
