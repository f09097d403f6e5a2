import { vitest } from '../foreground.ts'

process.exitCode = await vitest(['image'])
