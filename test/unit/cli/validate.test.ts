import { describe, expect, test } from 'vitest'
import { folderOf, HEAD, including, kubectlHeat, nesting, siteOf } from './plugin.ts'
import { inTerminal } from './terminal.ts'

const SIZED = `${HEAD}parameters:\n  size: {type: number, constraints: [{range: {max: 5}}]}\n`

describe('kubectl heat validate', () => {
  test('needs no parameter values, and checks those that are given', async () => {
    const cwd = folderOf({ 't.yaml': SIZED })
    expect(await kubectlHeat(cwd, 'validate', '-t', 't.yaml')).toMatchObject({
      code: 0,
      stdout: 't.yaml is valid\n',
      stderr: expect.stringMatching(/^warning: .*parameters\.size: nothing in this template uses the parameter\n$/),
    })
    const refused = await kubectlHeat(cwd, 'validate', '-t', 't.yaml', '--parameter', 'size=6')
    expect(refused).toMatchObject({ code: 1, stdout: '', stderr: expect.stringContaining('size') })
  })

  test('places an error in a nested template by a path from the current folder', async () => {
    const cwd = folderOf({
      'app/t.yaml': nesting('../lib/n.yaml'),
      'lib/n.yaml': `${nesting('OS::Heat::RandomString')}    properties: {lenght: 3}\n`,
    })
    const { code, stderr } = await kubectlHeat(`${cwd}/app`, 'validate', '-t', 't.yaml')
    expect(code).toBe(1)
    expect(stderr).toMatch(/^error: \.\.\/lib\/n\.yaml:5:\d+ resources\.r\.properties.*Did you mean "length"/)
  })

  test('warns of the fourth level of nesting', async () => {
    const levels = [0, 1, 2, 3].map((level) => [`${level}.yaml`, nesting(`${level + 1}.yaml`)])
    const cwd = folderOf({ ...Object.fromEntries(levels), '4.yaml': HEAD })
    expect((await kubectlHeat(cwd, 'validate', '-t', '0.yaml')).stderr).toMatch(
      /^warning: 3\.yaml:3.* r\/r\/r\/r nests.*\n$/,
    )
    expect(await kubectlHeat(cwd, 'validate', '-t', '1.yaml')).toMatchObject({ code: 0, stderr: '' })
  })

  test('on a terminal, breaks a long message between words', async () => {
    const cwd = folderOf({ 'a-template-with-a-long-name.yaml': SIZED })
    const { screen } = await (await inTerminal(['validate', '-t', 'a-template-with-a-long-name.yaml'], { cwd })).ended
    expect(screen).toMatch(/^warning: .* nothing in this\n {2}template uses the parameter\n/)
  })

  test('names every missing file and the line that asks for it', async () => {
    const { code, stderr } = await kubectlHeat(
      folderOf({ 't.yaml': including('a.sh', 'b.sh') }),
      'validate',
      '-t',
      't.yaml',
    )
    expect(code).toBe(1)
    expect(stderr).toMatch(/^error: t\.yaml:5:.*cannot read a\.sh: no such file or directory\nerror: t\.yaml:6:.*b\.sh/)
  })

  test.each([
    ['absent.yaml', 'error: cannot read absent.yaml: no such file or directory\n'],
    ['lib', 'error: cannot read lib: illegal operation on a directory\n'],
    ['huge.yaml', 'error: cannot read huge.yaml: it is larger than the limit of 4194304 bytes\n'],
  ])('says why it cannot read %s', async (template, stderr) => {
    const cwd = folderOf({ 'lib/x': '', 'huge.yaml': '#'.repeat(5_000_000) })
    expect(await kubectlHeat(cwd, 'validate', '-t', template)).toMatchObject({ code: 1, stderr })
  })

  test('refuses a template that includes itself', async () => {
    const cwd = folderOf({ 't.yaml': nesting('n.yaml'), 'n.yaml': nesting('t.yaml') })
    const { code, stderr } = await kubectlHeat(cwd, 'validate', '-t', 't.yaml')
    expect([code, stderr]).toEqual([1, expect.stringMatching(/^error: .*t\.yaml.*n\.yaml/)])
  })

  test('reports a broken template in the registry only when it is used', async () => {
    const env = 'resource_registry: {My::Broken: broken.yaml}'
    const cwd = folderOf({ 'idle.yaml': HEAD, 'user.yaml': nesting('My::Broken'), env, 'broken.yaml': 'a: [' })
    expect((await kubectlHeat(cwd, 'validate', '-t', 'idle.yaml', '-e', 'env')).code).toBe(0)
    expect((await kubectlHeat(cwd, 'validate', '-t', 'user.yaml', '-e', 'env')).stderr).toMatch(
      /^error: broken\.yaml:1:/,
    )
  })

  test('reports what a web server answered', async () => {
    const site = await siteOf({})
    const { code, stderr } = await kubectlHeat('.', 'validate', '-t', `${site}/t.yaml`)
    expect([code, stderr]).toEqual([1, `error: cannot read ${site}/t.yaml: the server answered 404 Not Found\n`])
  })

  test('exits with 1 on a wrong flag', async () => {
    const { code, stderr } = await kubectlHeat('.', 'validate', '-t', 'x', '--enviroment', 'y')
    expect([code, stderr]).toEqual([1, expect.stringContaining('Did you mean --environment?')])
  })
})
