import { spawnSync } from 'node:child_process'
import { existsSync, mkdirSync, readdirSync, renameSync, rmSync } from 'node:fs'
import { join } from 'node:path'

/**
 * Takes one self-contained program out of the first of `packages` that the distribution has. Nothing is installed, so
 * this needs no root, starts no service, and does not wait for another apt's lock.
 * @param {string} program
 * @param {readonly string[]} packages
 * @param {string} folder where the program goes
 * @param {NodeJS.ProcessEnv} env
 * @returns {boolean} whether it is there now
 */
export function unpackFromDebian(program, packages, folder, env) {
  const [target, cwd] = [join(folder, program), join(folder, '../apt')]
  if (existsSync(target)) return true
  const own = ['-qq', '-o', `Dir::State::lists=${cwd}/lists`, '-o', `Dir::Cache=${cwd}`]
  const succeeds = (/** @type {string} */ command, /** @type {string[]} */ ...args) =>
    spawnSync(command, args, { cwd, env, stdio: 'ignore' }).status === 0
  mkdirSync(join(cwd, 'lists/partial'), { recursive: true })
  try {
    succeeds('apt-get', ...own, 'update')
    packages.some((name) => succeeds('apt-get', ...own, 'download', name))
    const archive = readdirSync(cwd).find((name) => name.endsWith('.deb'))
    const unpacked = join(cwd, 'files/usr/bin', program)
    if (!archive || !succeeds('dpkg-deb', '--extract', archive, 'files') || !existsSync(unpacked)) return false
    mkdirSync(folder, { recursive: true })
    renameSync(unpacked, target)
    return true
  } finally {
    rmSync(cwd, { recursive: true, force: true })
  }
}
