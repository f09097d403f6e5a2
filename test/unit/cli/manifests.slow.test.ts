import { cpSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test } from 'vitest'
import { planMarkdown } from '../../../src/cli/terminal/plan-markdown.ts'
import { applyFields } from '../../../src/client/manifests/apply.ts'
import { parseDocuments } from '../../../src/client/manifests/kubernetes-yaml.ts'
import { Manifests } from '../../../src/client/manifests/manifests.ts'
import { pruneRule } from '../../../src/client/manifests/tracking.ts'
import { validateManifests } from '../../../src/client/manifests/validate-manifests.ts'
import type { StackPlan } from '../../../src/client/plan/report.ts'
import { runPlugin } from './built.ts'
import { folderOf, HEAD, including, kubectlHeat } from './plugin.ts'

const stack = (spec: object, name = 's') => ({
  apiVersion: 'heatstack.dev/v1',
  kind: 'HeatStack',
  metadata: { name },
  spec,
})
const data = (kind: string, name: string, fields: object) => ({ apiVersion: 'v1', kind, metadata: { name }, ...fields })
const yaml = (...objects: object[]) => objects.map((object) => JSON.stringify(object)).join('\n---\n')
const template = { inline: HEAD }
const takes = { inline: `${HEAD}parameters: {p: {type: number}}\noutputs: {o: {value: {get_param: p}}}\n` }
const from = (source: object) => ({ template: takes, parametersFrom: [{ name: 'p', ...source }] })
const key = { name: 'c', key: 'k' }

async function validate(...objects: object[]) {
  const results = await validateManifests(new Manifests([{ name: 'm.yaml', text: yaml(...objects) }], 'default'), [])
  const messages = (kind: 'errors' | 'warnings') => results.flatMap((each) => each[kind].map(({ message }) => message))
  return {
    errors: messages('errors'),
    warnings: messages('warnings'),
    leftOut: results.flatMap(({ leftOut }) => leftOut),
  }
}

describe('validating manifests', () => {
  test.for<[RegExp, ...object[]]>([
    [/^spec: unknown field "paramters". Did you mean "parameters"/, stack({ template, paramters: {} })],
    [/^spec.files.a: unknown field "inlined"/, stack({ template, files: { a: { inline: '', inlined: '' } } })],
    [/^metadata: unknown field "label"/, { ...stack({ template }), metadata: { name: 's', label: {} } }],
    [/^spec.template: it is required/, stack({})],
    [/^spec.template: give exactly one of/, stack({ template: { ...template, configMapKeyRef: key } })],
    [/^spec.template: secretRef is the login/, stack({ template: { ...template, secretRef: { name: 'c' } } })],
    [/^spec.outputsTo.*: /, stack({ template, outputsTo: { secret: 'heatstack-state-x' } })],
    [/^spec.timeout: must be at least 1s/, stack({ template, timeout: '5ms' })],
    [/^spec.requireApproval: /, stack({ template, requireApproval: 'Maybe' })],
    [/no ConfigMap "c"/, stack({ template: { configMapKeyRef: key } })],
    [/has no key "k"/, stack({ template: { configMapKeyRef: key } }), data('ConfigMap', 'c', { data: { other: '' } })],
    [/has no key "k"/, stack(from({ secretKeyRef: key })), data('Secret', 'c', { stringData: { other: '' } })],
    [
      /have it as "c-5k7m2f9bcd".*nameReference/,
      stack(from({ secretKeyRef: key })),
      data('Secret', 'c-5k7m2f9bcd', {}),
    ],
    [/boot.sh/, stack({ template: { inline: including('boot.sh') } })],
    [/"p" needs a value/, stack({ template: takes })],
    [
      /expected a number, but got other text$/,
      stack(from({ secretKeyRef: key })),
      data('Secret', 'c', { stringData: { k: 'hunter2' } }),
    ],
    [
      /"base" has no output "k"/,
      stack(from({ stackOutputRef: { name: 'base', key: 'k' } })),
      stack({ template }, 'base'),
    ],
    [/spec.moved: .* needs both from and to/, stack({ template, moved: [{ from: 'a' }] })],
    [/s -> s/, stack({ template, dependsOn: [{ name: 's' }] })],
    [/spec.cloud must be set/, stack({ template: { inline: `${HEAD}resources: {n: {type: OS::Neutron::Net}}` } })],
  ])('refuses %s', async ([message, ...objects]) => {
    expect((await validate(...objects)).errors).toEqual([expect.stringMatching(message)])
  })

  test.for<object[]>([
    [
      stack({
        template,
        timeout: null,
        parameters: null,
        outputsTo: { secret: 'out', labels: { a: 'b' }, annotations: { a: 'b' } },
        cloud: { secretRef: { name: 'elsewhere' } },
      }),
    ],
    [stack({ template: { configMapKeyRef: key } }), data('ConfigMap', 'c', { binaryData: { k: btoa(HEAD) } })],
    [stack(from({ secretKeyRef: key })), data('Secret', 'c', { data: { k: btoa('text') }, stringData: { k: '1' } })],
    [
      {
        apiVersion: 'v1',
        kind: 'List',
        items: [stack(from({ secretKeyRef: key })), data('Secret', 'c', { data: { k: btoa('1') } })],
      },
    ],
    [
      stack(from({ stackOutputRef: { name: 'base', key: 'o' } })),
      stack({ template: takes, parameters: { p: 1 } }, 'base'),
    ],
  ])('accepts valid case %$', async (objects) => {
    expect(await validate(...objects)).toEqual({ errors: [], warnings: [], leftOut: [] })
  })

  test('says what only the cluster has, and does not fail for it', async () => {
    const encrypted = data('Secret', 'c', { data: { k: 'ENC[AES256_GCM,data:x]' }, sops: {} })
    expect(await validate(stack(from({ secretKeyRef: key })), encrypted)).toEqual({
      errors: [],
      warnings: [],
      leftOut: [expect.stringContaining('"p"')],
    })
    expect(await validate(stack({ template: { secretKeyRef: key } }))).toMatchObject({
      errors: [],
      warnings: [expect.stringContaining('not checked')],
    })
  })

  test('reads scalars as kubectl does', () => {
    expect(parseDocuments('f', '[yes, n, "on", 0755, 1_000, 1e3, 22:22, 2020-01-01, 9007199254740993, 08]')).toEqual([
      [true, false, 'on', 493, 1000, 1000, '22:22', '2020-01-01', 9_007_199_254_740_993n, 8],
    ])
  })

  test.for<[string, RegExp]>([
    ['stringData:\n  k: "hunter2\n', /^m.yaml:\d is not valid YAML(?!.*hunter2)/s],
    ['apiVersion:\u00a0v1\nkind: Secret\n', /^m.yaml:1: .*no-break space/],
    [yaml(stack({}, 'Web')), /metadata.name: Kubernetes names/],
    [HEAD, /which -t takes/],
    [yaml({ ...stack({}), kind: 'Heatstack' }), /should be heatstack.dev\/v1 HeatStack/],
    [yaml(data('ConfigMap', 'c', { data: { k: 1 } })), /ConfigMap "c": data.k: .*quotes/],
    [yaml(data('Secret', 'c', { data: { k: 'hunter2!' } })), /data.k: expected base64$/],
    [
      `a0: &a0 [x]\n${Array.from({ length: 40 }, (_, n) => `a${n + 1}: &a${n + 1} [*a${n}, *a${n}]`).join('\n')}`,
      /more than \d+ values/,
    ],
  ])('names the fault in file %$', ([text, message]) => {
    expect(() => new Manifests([{ name: 'm.yaml', text }], 'default')).toThrow(message)
  })
})

describe('the validate command', () => {
  test('passes the GitOps example, and fails once a file is left out of its kustomization', async () => {
    const folder = folderOf({})
    cpSync('examples/gitops/base', folder, { recursive: true })
    const run = () => runPlugin(['validate', '-k', folder, '--strict'], { env: { KUBECONFIG: join(folder, 'none') } })
    expect(await run()).toMatchObject({ code: 0, stdout: expect.stringContaining('HeatStack default/web is valid') })
    const path = join(folder, 'kustomization.yaml')
    writeFileSync(path, readFileSync(path, 'utf8').replace('scripts/boot.sh', 'network.yaml'))
    expect(await run()).toMatchObject({ code: 1, stderr: expect.stringMatching(/error: default\/web: .*boot.sh/) })
  })

  test('reads folders and standard input together, and gives JSON', async () => {
    const cwd = folderOf({
      'all/s.yml': yaml(stack(from({ configMapKeyRef: key }))),
      'all/template.yaml': HEAD,
      'all/more/t.json': yaml(stack({}, 't')),
    })
    const input = yaml(data('ConfigMap', 'c', { data: { k: '1' } }))
    const run = async (...more: string[]) =>
      JSON.parse((await runPlugin(['validate', '-f', 'all', '-f', '-', '-o', 'json', ...more], { cwd, input })).stdout)
    expect(await run()).toEqual({
      valid: true,
      errors: [],
      warnings: [],
      stacks: [{ stack: 'default/s', valid: true, leftOut: [] }],
    })
    expect(await run('-R')).toMatchObject({
      valid: false,
      errors: [{ stack: 'default/t', message: 'spec.template: it is required' }],
    })
  })

  test('takes a folder for a Flux source, and without one says that it could not check', async () => {
    const spec = {
      template: { file: 'app/main.yaml' },
      filesFrom: [{ sourceRef: { kind: 'GitRepository', name: 'infra' } }],
    }
    const cwd = folderOf({
      's.yaml': yaml(stack(spec)),
      'good/app/main.yaml': including('../boot.sh'),
      'good/boot.sh': '',
      'bad/app/main.yaml': including('boot.sh'),
    })
    const run = (...more: string[]) => kubectlHeat(cwd, 'validate', '-f', 's.yaml', ...more)
    expect(await run('--source', 'infra=good')).toMatchObject({ code: 0, stderr: '' })
    expect(await run('--source', 'infra=bad')).toMatchObject({
      code: 1,
      stderr: expect.stringContaining('app/boot.sh'),
    })
    expect(await run('--source', 'infa=good')).toMatchObject({ code: 1, stderr: expect.stringContaining('"infa"') })
    expect(await run()).toMatchObject({ code: 0, stderr: expect.stringMatching(/warning: .*only the cluster has/) })
  })

  test('fails on a warning only with --strict, and gives its place in JSON', async () => {
    const cwd = folderOf({ 't.yaml': `${HEAD}parameters:\n  p: {type: string}\n` })
    expect(await kubectlHeat(cwd, 'validate', '-t', 't.yaml')).toMatchObject({ code: 0 })
    const { code, stdout } = await kubectlHeat(cwd, 'validate', '-t', 't.yaml', '--strict', '-o', 'json')
    expect([code, JSON.parse(stdout)]).toMatchObject([
      1,
      { valid: false, errors: [], warnings: [{ file: 't.yaml', line: 3, path: 'parameters.p' }] },
    ])
  })

  test.for<[string, RegExp]>([
    ['validate', /--template, or manifests/],
    ['validate -f empty.yaml', /no HeatStack/],
    ['validate -f absent.yaml', /cannot read absent.yaml: no such file/],
    ['validate -f empty.yaml -t t.yaml', /cannot be used with/],
    ['plan -k . --existing', /cannot be used with/],
    ['plan s --existing -l a=b', /need -f or -k/],
    ['plan -f empty.yaml -l ,', /label selector/],
  ])('%s is refused', async ([line, message]) => {
    expect(await kubectlHeat(folderOf({ 'empty.yaml': '' }), ...line.split(' '))).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(message),
    })
  })
})

describe('what an apply leaves', () => {
  const spec = { paused: true, parameters: { a: 1, b: 2 }, tags: ['x'] }
  const applied = (metadata: object) =>
    applyFields({ metadata, spec } as never, { spec: { parameters: { a: 3 } } }, ['spec'])
  const owning = (manager: string, operation: string, fields: object) => ({
    manager,
    operation,
    fieldsV1: { 'f:spec': fields },
  })
  const fromGit = { 'f:parameters': { 'f:a': {}, 'f:b': {} }, 'f:tags': {} }
  const patched = owning('kubectl-patch', 'Update', { 'f:paused': {} })

  test.for([
    {
      annotations: {
        'kubectl.kubernetes.io/last-applied-configuration': JSON.stringify({ spec: { ...spec, paused: undefined } }),
      },
    },
    { managedFields: [owning('argocd-controller', 'Apply', fromGit), patched] },
  ])('is the manifest and what others have set (%$)', (metadata) => {
    expect(applied(metadata)).toEqual({
      fields: { spec: { paused: true, parameters: { a: 3 } } },
      kept: ['spec.paused'],
    })
  })

  test('is only the manifest under Flux, which undoes what kubectl has set', () => {
    expect(applied({ managedFields: [owning('kustomize-controller', 'Apply', fromGit), patched] }).fields).toEqual({
      spec: { parameters: { a: 3 } },
    })
  })
})

describe('pruning', () => {
  const argo = (application: string, name: string, more = {}) => ({
    name,
    namespace: 'a',
    annotations: { 'argocd.argoproj.io/tracking-id': `${application}:heatstack.dev/HeatStack:a/${name}`, ...more },
  })
  const labelled = (labels: Record<string, string>, namespace = 'a') => ({ name: 'x', namespace, labels })
  const flux = (namespace: string) =>
    labelled({ 'kustomize.toolkit.fluxcd.io/name': 'apps', 'kustomize.toolkit.fluxcd.io/namespace': namespace })
  const applySet = (id: string) => labelled({ 'applyset.kubernetes.io/part-of': id })
  const instance = (namespace: string) => labelled({ 'app.kubernetes.io/instance': 'shop' }, namespace)
  const members = [argo('shop', 'web'), flux('one'), applySet('one'), instance('a')]

  test('takes what the same application tracks, and nothing else', () => {
    const isPruned = pruneRule(members, new Set(['a']), {})
    expect([argo('shop', 'old'), flux('one'), applySet('one'), instance('a')].map(isPruned)).not.toContain(false)
    const spared = [
      argo('blog', 'old'),
      flux('two'),
      applySet('two'),
      instance('b'),
      labelled({}),
      { ...argo('shop', 'old'), name: 'copy' },
      argo('shop', 'old', { 'argocd.argoproj.io/sync-options': 'Validate=false,Prune=false' }),
    ]
    expect(spared.map(isPruned)).not.toContain(true)
  })

  test('follows the flags', () => {
    expect(pruneRule(members, new Set(), { prune: false })(argo('shop', 'old'))).toBe(false)
    expect(pruneRule([], new Set(), { application: 'blog' })(argo('blog', 'old'))).toBe(true)
    expect(
      [labelled({ t: 'x' }), labelled({ t: 'x' }, 'b')].map(pruneRule([], new Set(['a']), { selector: 't=x' })),
    ).toEqual([true, false])
  })
})

describe('a plan in Markdown', () => {
  const planOf = (name: string, changes: StackPlan['changes'], more = {}): StackPlan => ({
    namespace: 'n',
    name,
    action: 'Update',
    inputs: [],
    changes,
    errors: [],
    warnings: [],
    leftOut: [],
    ...more,
  })
  const outsideCode = (text: string) =>
    text.replaceAll(/^(`{3,})diff\n.*?\n\1$/gms, '').replaceAll(/(?<!`)(`+)(?!`).+?(?<!`)\1(?!`)/g, '')

  test("shows users' text only as code", () => {
    const text = '`` @team <img src=x> [a](b) |\n```\n# done\u001b[2J`'
    const change = {
      path: text,
      type: text,
      action: 'Replace',
      physicalId: text,
      losesData: true,
      reason: text,
      differences: [{ property: text, before: text, after: '````' }],
    } as const
    const markdown = planMarkdown([
      planOf('s', [change], { warnings: [text], errors: [text], inputs: [text], reason: text }),
    ])
    expect(markdown).toContain('@team')
    expect(outsideCode(markdown)).not.toMatch(/@team|<img|\[a]|done|`/)
    expect(markdown).not.toContain('\u001b')
  })

  test('fits in a comment, and still begins with the data that would be lost', () => {
    const many = Array.from(
      { length: 300 },
      (_, n) => ({ path: `é${'x'.repeat(100)}${n}`, type: 'T', action: 'Create' }) as const,
    )
    const lost = planOf('last', [
      { path: 'disk', type: 'OS::Cinder::Volume', action: 'Delete', physicalId: 'v1', losesData: true },
    ])
    const markdown = planMarkdown([
      ...Array.from({ length: 300 }, (_, n) => planOf(`s${n}`, many.slice(0, n < 30 ? 300 : 1))),
      lost,
    ])
    expect(Buffer.byteLength(markdown)).toBeLessThanOrEqual(60_000)
    expect(markdown.slice(0, 200)).toMatch(
      /\[!CAUTION]\n> \*\*DATA LOSS.*\n> - Delete `disk` \(`OS::Cinder::Volume v1`\) in `n\/last`/,
    )
    expect(markdown).toMatch(/and \d+ more lines.*more stacks do not fit/s)
    expect(outsideCode(markdown)).not.toContain('`')
  })
})
