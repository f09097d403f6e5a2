import { soak } from '../../bench/soak.ts'
import { foreground } from '../foreground.ts'

const minutes = Number(process.argv[2] ?? 20)
if (minutes >= 1) {
  process.exitCode = (await foreground('npm', ['run', 'build'])) || ((await soak(minutes)) ? 0 : 1)
} else {
  console.error('usage: npm run soak -- [MINUTES], which must be a number from 1 up')
  process.exitCode = 1
}
