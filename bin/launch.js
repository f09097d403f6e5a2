// Old versions of Node must get as far as the message, so this file uses no recent syntax.

/**
 * @param {string} version such as `22.19.0`
 * @returns {boolean}
 */
export function isSupportedNode(version) {
  const [major = 0, minor = 0] = version.split('.').map(Number)
  return major > 22 || (major === 22 && minor >= 19)
}

/**
 * @param {string} program
 * @param {string} entry the file under dist/ that exports `main`
 * @returns {void}
 */
export function launch(program, entry) {
  if (!isSupportedNode(process.versions.node)) {
    console.error(`${program} needs Node.js 22.19 or newer; this is ${process.versions.node}.`)
    process.exitCode = 1
    return
  }
  const { createRequire, enableCompileCache } = process.getBuiltinModule('node:module')
  enableCompileCache()
  const path = `../dist/${entry}`
  // Importing CommonJS would first scan it for exports.
  Promise.resolve(entry.endsWith('.cjs') ? createRequire(import.meta.url)(path) : import(path))
    .then((/** @type {{ main(argv: string[]): Promise<number> }} */ module) => module.main(process.argv.slice(2)))
    .then((code) => (process.exitCode = code))
    .catch((/** @type {unknown} */ error) => {
      console.error(error)
      process.exit(1)
    })
}
