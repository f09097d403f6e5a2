import { Argument, InvalidArgumentError, program } from 'commander'
import { measure, WORKLOADS } from '../../bench/main.ts'
import { foreground } from '../foreground.ts'
import { withLab } from '../lab.ts'

function toCount(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError('Expected a whole number above 0.')
  return Number(text)
}

program
  .name('npm run bench --')
  .addArgument(new Argument('[workload...]', 'all of them by default').choices([...WORKLOADS.keys()]))
  .option('--rounds <count>', 'how often each contender runs', toCount, 3)
  .option(
    '--size <percent>',
    'of the stacks, resources or servers (default: 100, or less for a long workload that is not named)',
    toCount,
  )
  .parse()

const named = program.args.length > 0
const names = named ? program.args : [...WORKLOADS.keys()]
const { rounds, size } = program.opts<{ rounds: number; size?: number }>()
const work = (): Promise<number> => measure(names, rounds, size ?? (named ? 100 : undefined)).then(() => 0)
const needsLab = names.some((name) => WORKLOADS.get(name)?.needsLab)
process.exitCode = (await foreground('npm', ['run', 'build'])) || (await (needsLab ? withLab([], work) : work()))
