import { vitest } from '../vitest.ts'

process.exitCode = await vitest(['package'])
