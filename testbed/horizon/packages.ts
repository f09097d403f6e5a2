import { existsSync } from 'node:fs'
import { mkdir, readdir, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { join } from 'node:path'
import { outputOf, run } from '../process/process.ts'

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'heatstack-test')

/** The cache's folder of this name, filled on first use. A folder whose filling was interrupted is filled again. */
export async function cachedFolder(name: string, fill: (folder: string) => Promise<void>): Promise<string> {
  const folder = join(CACHE, name)
  const marker = join(folder, '.complete')
  if (existsSync(marker)) return folder
  console.error(`Getting ${name} into ${folder} (first run only)`)
  await rm(folder, { recursive: true, force: true })
  await mkdir(CACHE, { recursive: true })
  await fill(folder)
  await writeFile(marker, '')
  return folder
}

async function condaInstaller(): Promise<string> {
  for (const program of ['micromamba', process.env.MAMBA_EXE, 'mamba', 'conda', process.env.CONDA_EXE]) {
    if (program && (await run(program, ['--version']).catch(() => undefined))) return program
  }
  throw new Error('Install micromamba, mamba or conda (https://mamba.readthedocs.io) and run this again.')
}

/** The prefix of an environment with these packages of conda-forge, each given as `name=version`. */
export function condaEnvironment(...specs: string[]): Promise<string> {
  return cachedFolder(specs.join('_').replaceAll('=', '-'), async (prefix) => {
    const flags = ['--yes', '--quiet', '--prefix', prefix, '--override-channels', '--channel', 'conda-forge']
    // Compiling all of Ansible's collections would take minutes.
    await outputOf(await condaInstaller(), ['create', ...flags, ...specs], { env: { MAMBA_COMPILE_PYC: 'false' } })
  })
}

/** Unpacks a Debian package and those of its dependencies that this machine lacks. It installs nothing. */
export async function unpackDebian(name: string, folder: string): Promise<void> {
  const plan = await outputOf('apt-get', ['--simulate', 'install', '--reinstall', '--no-install-recommends', name])
  const packages = [...plan.matchAll(/^Inst (\S+)/gm)].map(([, each]) => each!)
  const cwd = join(folder, 'archives')
  await mkdir(cwd, { recursive: true })
  await outputOf('apt-get', ['download', '-qq', ...packages], { cwd })
  for (const archive of await readdir(cwd)) await outputOf('dpkg-deb', ['--extract', archive, folder], { cwd })
  await rm(cwd, { recursive: true })
}
