import { spawn } from 'node:child_process'

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const

/** Runs a program on this terminal and gives its exit code. Signals go to it, so that the caller can clean up after. */
export async function foreground(program: string, args: readonly string[]): Promise<number> {
  const child = spawn(program, args, { stdio: 'inherit' })
  const forward = (signal: NodeJS.Signals): boolean => child.kill(signal)
  for (const signal of SIGNALS) process.on(signal, forward)
  try {
    return await new Promise((resolve, reject) => child.on('error', reject).on('exit', (code) => resolve(code ?? 1)))
  } finally {
    for (const signal of SIGNALS) process.off(signal, forward)
  }
}
