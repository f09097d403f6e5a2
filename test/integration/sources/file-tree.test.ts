import { execFileSync } from 'node:child_process'
import { createHash, randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { mkdirSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs'
import type { RequestListener } from 'node:http'
import { createServer } from 'node:https'
import type { AddressInfo } from 'node:net'
import { dirname, join } from 'node:path'
import { buffer } from 'node:stream/consumers'
import { gzipSync } from 'node:zlib'
import { KubeConfig } from '@kubernetes/client-node'
import { afterAll, beforeAll, describe, expect, onTestFinished, test } from 'vitest'
import { type SpecInput, specSchema } from '../../../src/api/spec.ts'
import { DEFAULT_LIMITS } from '../../../src/hot/core/limits.ts'
import { KubeClient } from '../../../src/kube/client.ts'
import { CONFIG_MAPS, pathOf, SECRETS } from '../../../src/kube/objects.ts'
import { NetworkPolicy } from '../../../src/openstack/http/network-guard.ts'
import { ByteBudget } from '../../../src/runtime/byte-budget.ts'
import { MOST_ENTRIES } from '../../../src/sources/archive/contents.ts'
import { Downloads } from '../../../src/sources/downloads.ts'
import type { ArchiveLookups, EarlierReading } from '../../../src/sources/fetch-id.ts'
import { directRoute, Fetcher } from '../../../src/sources/fetcher.ts'
import { readFileTree } from '../../../src/sources/file-tree.ts'
import { ObjectReader } from '../../../src/sources/object-reader.ts'
import { webServer } from '../../../testbed/cloud/web-server.ts'
import { sharedCluster } from '../../../testbed/cluster/kubernetes.ts'
import { temporaryFolder } from '../../../testbed/process/process.ts'
import { type Entry, tarGzOf, tarOf } from './tar.ts'

const SMALL = { ...DEFAULT_LIMITS, templateBytes: 100_000, stackBytes: 2_000_000 }
const fetcher = new Fetcher(new NetworkPolicy(['127.0.0.1/32']))
let client: KubeClient
let namespace: string

beforeAll(async () => {
  const cluster = await sharedCluster()
  const config = new KubeConfig()
  config.loadFromFile(cluster.kubeconfig)
  client = new KubeClient(config)
  namespace = (await cluster.namespace()).name
})
afterAll(() => Promise.all([client.close(), fetcher.close()]))

async function store(kind: 'Secret' | 'ConfigMap', data: Record<string, string>) {
  const metadata = { name: `n${randomBytes(6).toString('hex')}` }
  const body = kind === 'Secret' ? { metadata, stringData: data } : { metadata, data }
  await client.create(pathOf(kind === 'Secret' ? SECRETS : CONFIG_MAPS, { namespace }), body)
  return metadata
}

interface ReadOptions {
  readonly earlier?: EarlierReading
  readonly limits?: typeof SMALL
  readonly budget?: ByteBudget
}

async function read(
  spec: SpecInput,
  { earlier, limits = SMALL, budget = new ByteBudget('downloads') }: ReadOptions = {},
) {
  let archives: readonly ArchiveLookups[] = []
  const input = await readFileTree(
    {
      reader: new ObjectReader({ client, limits, outputsOf: () => Promise.resolve(undefined) }, namespace),
      downloads: new Downloads(fetcher, limits, undefined, { budget, owner: 'a/b' }),
      earlier: () => earlier,
      onArchives: (lookups) => void (archives = lookups),
      limits,
      signal: new AbortController().signal,
    },
    specSchema.parse(spec),
  )
  return { input, archives, texts: Object.fromEntries(input.files.map(({ path, text }) => [path, text])) }
}

const serve = (listener: RequestListener) => webServer(listener, onTestFinished)
const gets = (...paths: string[]) =>
  JSON.stringify({ outputs: { all: { value: paths.map((get_file) => ({ get_file })) } } })
const nests = (type: string) => JSON.stringify({ resources: { child: { type } } })

async function host(bytes: Buffer) {
  const server = { bytes, asked: 0, url: '' }
  server.url = await serve((_request, response) => void (server.asked++, response.end(server.bytes)))
  return server
}

async function readFrom(bytes: Buffer, path: string, options?: ReadOptions) {
  const { url } = await host(bytes)
  return (await read({ template: { inline: gets(path) }, filesFrom: [{ archive: { url } }] }, options)).texts[path]
}

describe('an archive', () => {
  const LONG = `${'long-'.repeat(30)}/${'é'.repeat(60)}.sh`
  const NAMED = {
    'app/main.yaml': nests('../lib/child.yaml'),
    'env.yaml': JSON.stringify({ resource_registry: { 'My::Type': 'lib/mapped.yaml' } }),
    'lib/child.yaml': gets(`../${LONG}`, 'empty'),
    'lib/mapped.yaml': '{}',
    'lib/empty': '',
    [LONG]: 'echo\r\n',
  }

  function repository() {
    const folder = temporaryFolder('archive')
    onTestFinished(() => folder.remove())
    for (const [path, body] of Object.entries({ ...NAMED, 'README.md': 'unused', 'video.bin': randomBytes(300_000) })) {
      mkdirSync(dirname(join(folder.path, 'repo', path)), { recursive: true })
      writeFileSync(join(folder.path, 'repo', path), body)
    }
    symlinkSync('README.md', join(folder.path, 'repo/link'))
    return (command: string) => execFileSync('sh', ['-c', command], { cwd: folder.path })
  }

  const gitArchive = (format: string) =>
    `cd repo && git init -q && git add . && git archive --format=${format} --prefix=repo/ $(git -c user.name=a -c user.email=a@example.test commit-tree -m a $(git write-tree))`

  test.for([
    ['tar --format=gnu -czf - repo', 1],
    ['tar --format=pax -cf - ./repo', 1],
    ['tar -czf - -C repo .', 0],
    [gitArchive('tar.gz'), 1],
    [gitArchive('zip'), 1],
  ] as const)('gives exactly the files that are named, if made by %s', async ([command, strip]) => {
    const { url } = await host(repository()(command))
    const filesFrom = [{ archive: { url, strip } }]
    const { input, texts } = await read({
      template: { file: './app/main.yaml' },
      environments: [{ file: 'env.yaml' }],
      filesFrom,
    })
    expect(texts).toEqual(NAMED)
    expect(input.template).toEqual({ path: 'app/main.yaml', text: NAMED['app/main.yaml'] })
    await expect(read({ template: { file: 'link' }, filesFrom })).rejects.toThrow('is a symbolic link')
    await expect(read({ template: { file: 'video.bin' }, filesFrom })).rejects.toThrow('larger than 100000 bytes')
  })

  test('is refused if it is a zip with a wrong checksum, a false size or no end', async () => {
    const zip = repository()(gitArchive('zip'))
    const changed = (offset: number, value: number) => {
      const copy = Buffer.from(zip)
      copy.writeUInt32LE(value, zip.lastIndexOf('repo/lib/child.yaml') - 46 + offset)
      return copy
    }
    await expect(readFrom(changed(16, 1), 'a')).rejects.toThrow('does not match its checksum')
    await expect(readFrom(changed(24, 5), 'a')).rejects.toThrow('too many bytes')
    await expect(readFrom(changed(24, 2 ** 30), 'a')).rejects.toThrow('stackBytes')
    await expect(readFrom(zip.subarray(0, -100), 'a')).rejects.toThrow('is damaged, truncated')
  })

  const GOOD: Entry = { path: 'a', body: 'good' }
  const two = tarOf([GOOD, { path: 'b', body: 'x'.repeat(2000) }])
  const pax = (path: string): Entry => ({
    path: 'pax',
    type: 'ExtendedHeader',
    body: `${path.length + 9} path=${path}\n`,
  })

  test.for<[string, Buffer, string]>([
    ['a path that leaves it', tarOf([GOOD, { path: 'x/../../b' }]), '".." in its path'],
    ['such a path in a pax header', tarOf([GOOD, pax('../b'), { path: 'b' }]), '".." in its path'],
    [
      'such a GNU long name',
      tarOf([{ path: 'L', type: 'NextFileHasLongPath', body: '../b\0' }, GOOD]),
      '".." in its path',
    ],
    ['an absolute path', tarOf([GOOD, { path: '/b' }]), 'an absolute path'],
    ['a cut in a file', two.subarray(0, 2000), 'is truncated'],
    ['a cut between files', two.subarray(0, 1024), 'is truncated'],
    ['a cut in the end of its gzip', gzipSync(two).subarray(0, -4), 'unexpected end'],
    ['a damaged header', Buffer.from(two).fill('x', 1030, 1040), 'checksum'],
    ['too much content', tarGzOf({ a: 'good', zeros: Buffer.alloc(3_000_000) }), 'stackBytes'],
    ['too much after its end', gzipSync(Buffer.concat([two, Buffer.alloc(3_000_000)])), 'stackBytes'],
    ['too many bytes to download', tarGzOf({ a: randomBytes(900_000) }), '8 times --max-template-bytes'],
    ['another compression', Buffer.from('BZh91AY'), 'compressed with bzip2; use tar, tar.gz or zip'],
    ['a login page in its place', Buffer.from('\n<!DOCTYPE html>'), 'is a web page'],
    ['no bytes', Buffer.alloc(0), 'is not tar, tar.gz or zip'],
  ])('is refused for %s', async ([, bytes, message]) => {
    await expect(readFrom(bytes, 'a')).rejects.toThrow(message)
  })

  test('is refused for too many entries', async () => {
    const folder = tarOf([{ path: 'folder/', type: 'Directory' }]).subarray(0, 512)
    const bytes = gzipSync(Buffer.alloc(512 * (MOST_ENTRIES + 1), folder), { level: 1 })
    await expect(readFrom(bytes, 'a', { limits: DEFAULT_LIMITS })).rejects.toThrow(`more than ${MOST_ENTRIES} entries`)
  })

  test.for<[string, Entry[]]>([
    ['is a symbolic link', [{ path: 'b', type: 'SymbolicLink', linkpath: '../outside' }]],
    ['is a hard link to a file that the archive does not have', [{ path: 'b', type: 'Link', linkpath: '/a' }]],
    ['is not a regular file', [{ path: 'b', type: 'CharacterDevice' }]],
    [
      'is there twice',
      [
        { path: 'b', body: '1' },
        { path: './b', body: '2' },
      ],
    ],
  ])('may have an entry that %s, unless that is named', async ([problem, entries]) => {
    const bytes = tarOf([GOOD, ...entries, { path: 'c', type: 'Link', linkpath: './a' }])
    expect(await readFrom(bytes, 'c')).toBe('good')
    await expect(readFrom(bytes, 'b')).rejects.toThrow(`"b" in the archive ${problem}`)
  })

  test('is checked against its sha256 even if nothing names its files', async () => {
    const { url, bytes } = await host(tarOf([GOOD]))
    const pinned = (sha256: string) => read({ template: { inline: '' }, filesFrom: [{ archive: { url, sha256 } }] })
    const actual = createHash('sha256').update(bytes).digest('hex')
    expect((await pinned(actual.toUpperCase())).texts).toEqual({})
    await expect(pinned('0'.repeat(64))).rejects.toThrow(`the content's sha256 is ${actual}, not 000`)
  })

  test('with the wrong strip says what it has', async () => {
    const { url } = await host(tarGzOf({ 'repo-1/README': '', 'repo-1/main.yaml': '' }))
    const stripped = (strip: number) =>
      read({ template: { file: 'main.yaml' }, filesFrom: [{ archive: { url, strip } }] })
    await expect(stripped(0)).rejects.toThrow('no file "main.yaml" (they have: repo-1/main.yaml)')
    await expect(stripped(2)).rejects.toThrow("strip leaves none of the archive's files")
  })

  test('takes its place among the other folders, and is read again from an earlier reading', async () => {
    const child = Buffer.from(`\uFEFF${gets('a', 'b', 'c', 'logo', 'missing')}`, 'utf16le')
    const server = await host(tarGzOf({ 'child.yaml': child, a: 'archive', b: 'archive', logo: Buffer.from([0xff]) }))
    const spec = {
      template: { file: 'lib/child.yaml', sha256: createHash('sha256').update(child).digest('hex') },
      filesFrom: [
        { configMapRef: await store('ConfigMap', { a: 'first', c: 'first' }), prefix: 'lib' },
        { archive: { url: server.url }, prefix: 'lib/' },
        { configMapRef: await store('ConfigMap', { b: 'last' }), prefix: 'lib' },
      ],
    }
    const first = await read(spec)
    expect(first.texts).toMatchObject({ 'lib/a': 'archive', 'lib/b': 'last', 'lib/c': 'first', 'lib/logo': '/w==' })
    expect(await read(spec, { earlier: first })).toEqual(first)
    expect(server.asked).toBe(1)
  })

  test('that is fetched for a newly named file never gives files of two versions', async () => {
    const server = await host(tarGzOf({ a: 'old', b: 'old' }))
    const naming = (...paths: string[]) => ({
      template: { inline: gets(...paths) },
      filesFrom: [{ archive: { url: server.url } }],
    })
    const earlier = await read(naming('a'))
    server.bytes = tarGzOf({ a: 'new', b: 'new' })
    expect((await read(naming('a', 'b'), { earlier })).texts).toEqual({ a: 'new', b: 'new' })
    expect(server.asked).toBe(2)
  })

  test("counts against its namespace's memory only while it is read, and stacks take turns", async () => {
    const bytes = tarGzOf({ a: 'good', other: Buffer.alloc(90_000) })
    const budget = new ByteBudget('downloads', 100_000)
    expect(await Promise.all([1, 2, 3].map(() => readFrom(bytes, 'a', { budget })))).toEqual(['good', 'good', 'good'])
    const tight = new ByteBudget('downloads', 50_000)
    await expect(readFrom(bytes, 'a', { budget: tight })).rejects.toThrow('--max-namespace-bytes')
  })
})

describe('file', () => {
  test('keeps a template that no text names, with what that names', async () => {
    const { url } = await host(tarGzOf({ 'step.yaml': gets('script'), script: 'run' }))
    const files = { 'step.yaml': { file: 'step.yaml' } }
    const { texts } = await read({ template: { inline: '' }, files, filesFrom: [{ archive: { url } }] })
    expect(Object.keys(texts)).toEqual(['step.yaml', 'script'])
  })

  test('stays secret, and does not show the digest of a secret', async () => {
    const filesFrom = [{ secretRef: await store('Secret', { 'env.yaml': '{}' }) }]
    const spec = {
      template: { inline: '' },
      environments: [{ file: 'env.yaml' }],
      files: { copy: { file: 'env.yaml' } },
      filesFrom,
    }
    const { input } = await read(spec)
    expect([...input.environments, ...input.files].map(({ secret }) => secret)).toEqual([true, true, true])
    await expect(read({ template: { file: 'env.yaml', sha256: '0'.repeat(64) }, filesFrom })).rejects.toThrow(
      'sha256 is not 0',
    )
  })

  test('may name an entry of files, but not in a circle', async () => {
    const template = { file: 'a' }
    expect((await read({ template, files: { a: { file: 'b' }, b: { inline: '{}' } } })).input.template.text).toBe('{}')
    await expect(read({ template, files: { a: { file: 'b' }, b: { file: 'a' } } })).rejects.toThrow(
      'itself given by file',
    )
  })
})

describe('a login', () => {
  test('goes to its own origin only, and never by way of another', async () => {
    const seen: Record<string, string | undefined> = {}
    const pages = new Map<string, string>()
    const redirects = new Map<string, string>()
    const listener: RequestListener = ({ url = '', headers }, response) => {
      seen[url] = headers.authorization
      const location = redirects.get(url)
      response.writeHead(location ? 302 : 200, location ? { location } : {}).end(pages.get(url) ?? '{}')
    }
    const [own, other] = [await serve(listener), await serve(listener)]
    const resources = { a: { type: 'child.yaml' }, b: { type: `${other}/foreign.yaml` } }
    pages.set('/main.yaml', JSON.stringify({ resources }))
    pages.set('/child.yaml', gets('near', 'far')).set('/foreign.yaml', gets(`${own}/named-by-foreign`))
    redirects.set('/near', '/moved').set('/far', `${other}/away`).set('/away', `${own}/back`)
    const secretRef = await store('Secret', { token: 'planted\r\n' })
    await read({ template: { url: `${own}/main.yaml`, secretRef }, environments: [{ url: `${own}/env.yaml` }] })
    const asked = (login: string | undefined) =>
      Object.keys(seen)
        .filter((path) => seen[path] === login)
        .toSorted()
    expect(asked('Bearer planted')).toEqual(['/child.yaml', '/far', '/main.yaml', '/moved', '/near'])
    expect(asked(undefined)).toEqual(['/away', '/back', '/env.yaml', '/foreign.yaml', '/named-by-foreign'])
  })

  test('may be a password, for an archive on a server with its own authority', async () => {
    const folder = temporaryFolder('tls')
    onTestFinished(() => folder.remove())
    const request =
      'req -x509 -newkey ed25519 -nodes -subj /CN=test -addext subjectAltName=IP:127.0.0.1 -out cert -keyout key'
    execFileSync('openssl', request.split(' '), { cwd: folder.path, stdio: 'ignore' })
    const [cert = '', key] = ['cert', 'key'].map((name) => readFileSync(join(folder.path, name), 'utf8'))
    const basic = `Basic ${Buffer.from('me:pä:ss').toString('base64')}`
    const server = createServer({ cert, key }, ({ headers }, response) =>
      response.writeHead(headers.authorization === basic ? 200 : 401).end(tarGzOf({ a: 'good' })),
    )
    await once(server.listen(0, '127.0.0.1'), 'listening')
    onTestFinished(() => server.close().closeAllConnections())
    const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}/a.tgz`
    const using = async (keys: Record<string, string>) =>
      read({ template: { file: 'a' }, filesFrom: [{ archive: { url, secretRef: await store('Secret', keys) } }] })
    const login = { username: 'me', password: 'pä:ss\n' }
    expect((await using({ ...login, cacert: `\uFEFF${cert.replaceAll('\n', '\r\n')}` })).texts).toEqual({ a: 'good' })
    await expect(using(login)).rejects.toThrow('self-signed certificate')
    await expect(using({ cacert: cert })).rejects.toThrow('HTTP 401, so it needs a secretRef with a valid login')
  })

  test.for<[Record<string, string>, string]>([
    [
      { bearerToken: 'planted' },
      'must have either token, or username and password, or only cacert (its keys: bearerToken)',
    ],
    [{ username: 'planted' }, 'must have either'],
    [{ token: 'planted', username: 'a', password: 'planted' }, 'must have either'],
    [{ token: 'planted\nX-Other: 1' }, 'has a token that is empty, or has a space'],
    [{ cacert: 'planted' }, 'not a PEM certificate'],
  ])('of %j is refused without being quoted', async ([keys, message]) => {
    const server = await host(Buffer.from('{}'))
    const error = await read({ template: { url: server.url, secretRef: await store('Secret', keys) } }).catch(String)
    expect(error).toContain(message)
    expect(error).not.toContain('planted')
    expect(server.asked).toBe(0)
  })
})

describe("Flux's source-controller", () => {
  const source = { kind: 'GitRepository', namespace: 'team', name: 'infra' } as const
  const { signal } = new AbortController()
  const own = '/gitrepository/team/infra/abc.tar.gz'

  /** The body is not read, so nothing is connected to. */
  const isRouted = (url: string) =>
    directRoute(
      new NetworkPolicy([]),
      ['source-controller.flux-system.svc'],
      ['k8s.test'],
    )({ source, url, digest: '' }, signal) !== undefined

  test("is known by its Service's name in the cluster's domain, and by nothing like it", () => {
    const routed = (suffix: string) => isRouted(`http://source-controller.flux-system.svc${suffix}${own}`)
    expect(['', '.cluster.local.', '.cluster.local', '.k8s.test.'].map(routed)).toEqual([true, true, true, true])
    expect(['.example.test', ':8080', '.cluster.local.example.test'].map(routed)).toEqual([false, false, false])
    expect(isRouted(`http://source-controller.team.svc${own}`)).toBe(false)
  })

  test.for([
    '/gitrepository/other/infra/abc.tar.gz',
    '/gitrepository/team/infra/../../other/infra/abc.tar.gz',
    '/gitrepository/team/infra/..%2f..%2fother%2finfra%2fabc.tar.gz',
    '/gitrepository/team/infra/',
    '/bucket/team/infra/abc.tar.gz',
  ])('is not asked for %s', (path) => {
    expect(() => isRouted(`http://source-controller.flux-system.svc${path}`)).toThrow(
      'not a tar.gz in /gitrepository/team/infra/',
    )
  })

  test("may have an address in the cluster, which no other URL may, but not on the operator's loopback", async () => {
    const cluster = { domains: [], ranges: () => Promise.resolve(['10.96.0.0/12']), namesOf: () => Promise.resolve([]) }
    const resolving = (address: string) =>
      new NetworkPolicy([], () => Promise.resolve([{ address, family: 4 }]), cluster)
    const name = 'source-controller.flux-system.svc'
    expect(await resolving('10.96.0.9').addressesOf(name, 'artifact')).toHaveLength(1)
    await expect(resolving('10.96.0.9').addressesOf(name, 'template')).rejects.toThrow('inside the Kubernetes cluster')
    await expect(resolving('127.0.0.1').addressesOf(name, 'artifact')).rejects.toThrow('loopback')
  })

  test('may not redirect, and at another host gets advice on what to allow', async () => {
    const origin = await serve((_request, response) => response.writeHead(302, { location: '/elsewhere' }).end())
    const artifact = { source, url: origin + own, digest: '' }
    const fetch = (through: Fetcher) => buffer(through.getArtifact(artifact, signal)).finally(() => through.close())
    const [network, { host: address }] = [new NetworkPolicy(['127.0.0.1/32']), new URL(origin)]
    await expect(fetch(new Fetcher(network, directRoute(network, [address], [])))).rejects.toThrow('HTTP 302')
    await expect(fetch(new Fetcher(new NetworkPolicy([])))).rejects.toThrow(`--flux-source-host ${address}`)
  })
})
