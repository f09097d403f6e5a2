// Runs inside the network namespace. Usage: SOCKET_FOLDER PORT,PORT PROGRAM [ARGUMENT]...
import { spawn } from 'node:child_process'
import { join } from 'node:path'
import { relay } from './relay.ts'

const [folder = '', ports = '', program = '', ...args] = process.argv.slice(2)
for (const port of ports.split(',')) {
  await relay({ host: '127.0.0.1', port: Number(port) }, { path: join(folder, `${port}.socket`) })
}
spawn(program, args, { stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1))
