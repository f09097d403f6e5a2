import { vitest } from '../foreground.ts'

process.exitCode = await vitest(['unit', 'e2e', 'simulator'])
