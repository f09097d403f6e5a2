import { spawnSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'
import { SetupError } from './tools.js'

/** @typedef {{ version?: string, optional?: boolean }} Locked */

/**
 * Brings node_modules in line with package-lock.json, unless it already is.
 * @param {string} root
 * @param {NodeJS.ProcessEnv} env
 * @returns {void}
 */
export function ensurePackages(root, env) {
  const installed = packagesIn(join(root, 'node_modules/.package-lock.json'))
  const wanted = [...packagesIn(join(root, 'package-lock.json'))].filter(([path, { optional }]) => path && !optional)
  if (wanted.every(([path, { version }]) => installed.get(path)?.version === version)) return

  console.error('Installing node_modules')
  const verb = installed.size === 0 ? ['ci'] : ['install', '--no-save']
  const args = [...verb, '--include=dev', '--ignore-scripts', '--no-audit', '--no-fund']
  const { status } = spawnSync('npm', args, { cwd: root, env, stdio: ['ignore', 2, 2] })
  if (status !== 0) throw new SetupError(`\`npm ${args.join(' ')}\` failed.`)
}

/**
 * @param {string} lockFile
 * @returns {Map<string, Locked>}
 */
function packagesIn(lockFile) {
  if (!existsSync(lockFile)) return new Map()
  /** @type {unknown} */
  const lock = JSON.parse(readFileSync(lockFile, 'utf8'))
  return new Map(Object.entries(/** @type {{ packages: Record<string, Locked> }} */ (lock).packages))
}
