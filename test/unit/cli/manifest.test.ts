import { readFileSync } from 'node:fs'
import { describe, expect, test } from 'vitest'
import { folderOf, HEAD, including, kubectlHeat, nesting, siteOf } from './plugin.ts'

async function specOf(cwd: string, ...args: string[]) {
  const { code, stdout, stderr } = await kubectlHeat(cwd, 'manifest', 'web', '-o', 'json', ...args)
  expect([code, stderr]).toEqual([0, ''])
  return JSON.parse(stdout).spec
}

describe('kubectl heat manifest', () => {
  test('keeps the text as it is, and parameters as strings', async () => {
    const text = `# 1.0 y\r\n${HEAD}parameters:\r\n  a: {type: string}   \r\n\r\n`
    const flags = ['-n', 'shop', '--cloud-secret', 'openstack', '--cloud', 'demo', '--parameter', 'a=1.0', '-o', 'json']
    const { stdout } = await kubectlHeat(folderOf({ 't.yaml': text }), 'manifest', 'web', '-t', 't.yaml', ...flags)
    expect(JSON.parse(stdout)).toEqual({
      apiVersion: 'heatstack.dev/v1',
      kind: 'HeatStack',
      metadata: {
        name: 'web',
        namespace: 'shop',
        annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' },
      },
      spec: {
        cloud: { secretRef: { name: 'openstack' }, name: 'demo' },
        parameters: { a: '1.0' },
        template: { path: 't.yaml', inline: text },
      },
    })
  })

  test('follows references through ../ and environments, each file relative to the one that names it', async () => {
    const cwd = folderOf({
      'app/t.yaml': nesting('../lib/n.yaml'),
      'lib/n.yaml': including('s/boot.sh'),
      'lib/s/boot.sh': 'boot',
      'env/prod.yaml': 'resource_registry:\n  My::Thing: ../lib/thing.yaml\n  My::Other: OS::Heat::None\n',
      'lib/thing.yaml': including('../app/thing.txt'),
      'app/thing.txt': 'thing',
      'app/unrelated.txt': '',
    })
    const spec = await specOf(cwd, '-t', `${cwd}/app/t.yaml`, '-e', 'env/prod.yaml')
    expect([spec.template.path, spec.environments[0].path]).toEqual(['app/t.yaml', 'env/prod.yaml'])
    expect(Object.keys(spec.files)).toEqual(['app/thing.txt', 'lib/n.yaml', 'lib/s/boot.sh', 'lib/thing.yaml'])
    expect(spec.files['lib/s/boot.sh']).toEqual({ inline: 'boot' })
  })

  test('holds a binary file as base64, which is what get_file gives for it', async () => {
    const cwd = folderOf({ 't.yaml': including('logo.png'), 'logo.png': Buffer.from('iVBORw0KGgo=', 'base64') })
    expect((await specOf(cwd, '-t', 't.yaml')).files).toEqual({ 'logo.png': { inline: 'iVBORw0KGgo=' } })
  })

  test('names the line of a template that is not UTF-8', async () => {
    const cwd = folderOf({ 't.yaml': Buffer.from(`${HEAD}description: café\n`, 'latin1') })
    const { code, stderr } = await kubectlHeat(cwd, 'manifest', 'web', '-t', 't.yaml')
    expect([code, stderr]).toEqual([1, expect.stringContaining('t.yaml is not UTF-8 at line 2')])
  })

  test('keeps the folder that a path leaves and enters again', async () => {
    const spec = await specOf(folderOf({ 'app/t.yaml': including('../app/a'), 'app/a': '' }), '-t', 'app/t.yaml')
    expect([spec.template.path, Object.keys(spec.files)]).toEqual(['app/t.yaml', ['app/a']])
  })

  test('does not name the folders between a template and a far environment', async () => {
    const cwd = folderOf({ 'home/me/app/t.yaml': HEAD, 'etc/site/app/t.yaml': 'parameters: {}' })
    const spec = await specOf(cwd, '-t', 'home/me/app/t.yaml', '-e', 'etc/site/app/t.yaml')
    expect([spec.template.path, spec.environments[0].path]).toEqual(['app/t.yaml', 'app-2/t.yaml'])
  })

  test('holds what it fetched, so that the operator fetches nothing', async () => {
    const site = await siteOf({
      '/v1/t.yaml': nesting('lib/n.yaml'),
      '/v1/lib/n.yaml': including('../a.sh'),
      '/v1/a.sh': 'a',
    })
    const spec = await specOf('.', '-t', `${site}/v1/t.yaml`)
    expect(spec.template).toEqual({ path: `${site}/v1/t.yaml`, inline: nesting('lib/n.yaml') })
    expect(spec.files).toEqual({
      [`${site}/v1/a.sh`]: { inline: 'a' },
      [`${site}/v1/lib/n.yaml`]: { inline: including('../a.sh') },
    })
  })

  test('reads a file that a local template names by its absolute path', async () => {
    const other = folderOf({ a: 'by path', b: 'by URL' })
    const cwd = folderOf({ 't.yaml': including(`${other}/a`, `file://${other}/b`) })
    expect(Object.values((await specOf(cwd, '-t', 't.yaml')).files)).toEqual([
      { inline: 'by path' },
      { inline: 'by URL' },
    ])
    expect(await kubectlHeat(cwd, 'validate', '-t', 't.yaml')).toMatchObject({ code: 0, stderr: '' })
  })

  test('does not let a template from the web read a local file', async () => {
    const cwd = folderOf({ private: 'mine' })
    const site = await siteOf({ '/t.yaml': including(`file://${cwd}/private`) })
    const outcome = await kubectlHeat(cwd, 'manifest', 'web', '-t', `${site}/t.yaml`)
    expect(outcome).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('may not name a local file') })
  })

  test('warns when a client-side apply would be refused', async () => {
    const cwd = folderOf({ 't.yaml': including('big'), big: 'x'.repeat(300_000) })
    expect(await kubectlHeat(cwd, 'manifest', 'web', '-t', 't.yaml')).toMatchObject({
      code: 0,
      stderr: expect.stringContaining('--server-side'),
    })
  })

  test.each([
    [['Web_1'], 'lower-case letters'],
    [['web', '--cloud', 'demo'], '--cloud-secret'],
    [['web', '-o', 'xml'], 'yaml, json'],
  ])('refuses %j', async (args, advice) => {
    const outcome = await kubectlHeat(folderOf({ 't.yaml': HEAD }), 'manifest', '-t', 't.yaml', ...args)
    expect(outcome).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining(advice) })
  })

  test('the example is valid and its heatstack.yaml is current', async () => {
    const example = 'examples/three-tier'
    expect(await kubectlHeat(example, 'validate', '-t', 'template.yaml')).toMatchObject({ code: 0, stderr: '' })
    const { stdout } = await kubectlHeat(
      example,
      'manifest',
      'shop',
      '-t',
      'template.yaml',
      '--cloud-secret',
      'openstack',
    )
    expect(readFileSync(`${example}/heatstack.yaml`, 'utf8')).toBe(stdout)
  })
})
