import { readdirSync, readFileSync } from 'node:fs'

const TICKS_PER_SECOND = 100

interface Usage {
  readonly group: number
  readonly seconds: number
}

/** Undefined for a process that has ended. */
export function usageOf(pid: number | undefined): Usage | undefined {
  try {
    const stat = readFileSync(`/proc/${pid}/stat`, 'utf8')
    const fields = stat.slice(stat.lastIndexOf(') ') + 2).split(' ')
    return { group: Number(fields[2]), seconds: (Number(fields[11]) + Number(fields[12])) / TICKS_PER_SECOND }
  } catch {
    return undefined
  }
}

/** The processor time of each process group so far. */
export function secondsByGroup(): Map<number, number> {
  const groups = new Map<number, number>()
  for (const pid of readdirSync('/proc').map(Number).filter(Number.isInteger)) {
    const usage = usageOf(pid)
    if (usage) groups.set(usage.group, (groups.get(usage.group) ?? 0) + usage.seconds)
  }
  return groups
}

/** How long the cores have had nothing to run, summed over them. */
export function idleSeconds(): number {
  const [idle, waitingForDisk] = readFileSync('/proc/stat', 'utf8').split(/\s+/).slice(4, 6)
  return (Number(idle) + Number(waitingForDisk)) / TICKS_PER_SECOND
}
