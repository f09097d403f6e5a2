import { foreground } from '../foreground.ts'

process.exitCode = await foreground('oxfmt', process.argv.slice(2))
