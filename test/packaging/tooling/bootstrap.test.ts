import { existsSync, mkdirSync, readFileSync, realpathSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { ensureTools } from '../../../scripts/bootstrap/tools.js'
import { temporaryFolder } from '../../../testbed/process/process.ts'

const KUBERNETES = ['etcd', 'kube-apiserver', 'kubectl']

/** A checkout, and a PATH that holds only these shell scripts. */
function machine(programs: Record<string, string>) {
  const { path: root, remove } = temporaryFolder('bootstrap')
  onTestFinished(remove)
  const PATH = join(root, 'machine')
  mkdirSync(PATH)
  for (const [name, script] of Object.entries(programs))
    writeFileSync(join(PATH, name), `#!/bin/sh\n${script}\n`, { mode: 0o755 })
  return { root, PATH }
}

test('says what is missing and how to get it', () => {
  const { root, PATH } = machine({ kubectl: '' })
  expect(() => ensureTools(root, KUBERNETES, { PATH })).toThrow(
    /^Missing:\n {2}kube-apiserver .*=1\.34\.3\)\n {2}etcd .*=3\.4\.16\)\nInstall micromamba, mamba or conda/,
  )
})

test('downloads nothing that is in KUBEBUILDER_ASSETS', () => {
  const assets = machine({ etcd: '', 'kube-apiserver': '', kubectl: '' })
  const { root, PATH } = machine({ micromamba: ': > "$0.called"' })
  const { env } = ensureTools(root, KUBERNETES, { PATH, KUBEBUILDER_ASSETS: assets.PATH })
  expect(env.PATH).toContain(assets.PATH)
  expect(existsSync(join(PATH, 'micromamba.called'))).toBe(false)
})

test('asks conda-forge once, for only what is missing, at its pinned version', () => {
  const conda = `PATH=/usr/bin:/bin; echo "$@" >> "$0.calls"; mkdir -p "$5/bin" "$5/conda-meta"
    touch "$5/bin/etcd" "$5/conda-meta/etcd-3.4.16-0.json"`
  const { root, PATH } = machine({ conda, kubectl: '', 'kube-apiserver': '' })
  ensureTools(root, KUBERNETES, { PATH })
  const { env } = ensureTools(root, KUBERNETES, { PATH })
  expect(readFileSync(join(PATH, 'conda.calls'), 'utf8')).toBe(
    `create --yes --quiet --prefix ${root}/.tools/conda --override-channels --channel conda-forge etcd=3.4.16\n`,
  )
  expect(env.PATH).toContain(join(root, '.tools/bin'))
  expect(realpathSync(join(root, '.tools/bin/etcd'))).toMatch(/\.tools\/conda\/bin\/etcd$/)
})

test('says so when the installer fails', () => {
  const { root, PATH } = machine({ mamba: 'exit 1' })
  expect(() => ensureTools(root, ['ruff'], { PATH })).toThrow(/ruff=0\.16\.9[^]*mamba could not install them/)
})

test('chooses kind only where a Docker engine answers', () => {
  const running = machine({ kind: '', kubectl: '', docker: 'exit 0' })
  expect(ensureTools(running.root, KUBERNETES, { PATH: running.PATH }).env.HEATSTACK_TEST_CLUSTER_KIND).toBe('kind')
  const stopped = machine({ kind: '', kubectl: '', docker: 'exit 1' })
  expect(() => ensureTools(stopped.root, KUBERNETES, { PATH: stopped.PATH })).toThrow('Missing:')
})

test("unpacks promtool from the distribution's package once, and installs nothing", () => {
  const { root, PATH } = machine({
    'apt-get': 'shift 5; echo "$@" >> "$0.calls"; [ "$2" = prometheus ] && : > prometheus.deb',
    'dpkg-deb': 'PATH=/usr/bin:/bin; mkdir -p "$3/usr/bin"; touch "$3/usr/bin/promtool"',
  })
  ensureTools(root, ['promtool'], { PATH })
  expect(ensureTools(root, ['promtool'], { PATH }).env.PATH).toContain(join(root, '.tools/bin'))
  expect(existsSync(join(root, '.tools/bin/promtool'))).toBe(true)
  expect(readFileSync(join(PATH, 'apt-get.calls'), 'utf8')).toBe('update\ndownload promtool\ndownload prometheus\n')
})
