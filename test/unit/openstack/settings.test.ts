import { rootCertificates } from 'node:tls'
import { describe, expect, onTestFinished, test, vi } from 'vitest'
import { restoreSettings, storeSettings } from '../../../src/openstack/config/schema.ts'
import { settingsOf as read } from '../../../testbed/cloud/settings.ts'

const CA = rootCertificates[0] ?? ''
const VARIABLES = {
  OS_AUTH_URL: 'https://cloud.test:5000',
  OS_USERNAME: 'me',
  OS_PASSWORD: 'hunter2',
  OS_PROJECT_NAME: 'p',
}

function yaml(password = 'hunter2', ...options: string[]) {
  const auth = ['auth_url: https://cloud.test:5000', 'username: me', `password: ${password}`, 'project_name: p']
  return [
    'clouds:',
    '  a:',
    '    auth:',
    ...auth.map((line) => `      ${line}`),
    ...options.map((line) => `    ${line}`),
  ].join('\n')
}

function withOptions(...options: string[]) {
  return { 'clouds.yaml': yaml(undefined, ...options) }
}

function openrc(...lines: string[]) {
  return { 'demo-openrc.sh': ['export OS_AUTH_URL=https://cloud.test:5000', 'OS_USERNAME=me', ...lines].join('\r\n') }
}

describe('clouds.yaml', () => {
  test.each(['0123', '1e5', '1.10', '0x1F', 'true', 'null', '2024-01-01', '12:30', '12345678901234567890123'])(
    'the password %s stays as typed',
    (password) => expect(read({ 'clouds.yaml': yaml(password) }).auth).toMatchObject({ password }),
  )

  test.each([
    [`\`\`\`yaml\n${yaml()}\n\`\`\``, 'clouds.yaml:1:1: a Markdown fence'],
    [yaml().replace('username: ', 'username:\u00a0'), 'clouds.yaml:5:16: a no-break space'],
    [yaml().replaceAll('  ', '\u00a0\u00a0'), 'clouds.yaml:2:1: a no-break space'],
    [yaml().replace('      username', '\tusername'), 'clouds.yaml:5:1: this line is indented with a tab'],
  ])('what pasting or typing left behind is named (%#)', (text, message) => {
    expect(() => read({ 'clouds.yaml': text })).toThrow(message)
  })

  test('a byte order mark and CRLF change nothing', () => {
    expect(read({ 'clouds.yaml': `\uFEFF${yaml().replaceAll('\n', '\r\n')}\r\n` })).toEqual(read(withOptions()))
  })

  test.each<Record<string, string>>([
    { 'secure.yaml': 'clouds: {a: {auth: {password: hunter2}}}' },
    { OS_PASSWORD: 'hunter2\n' },
  ])('the password may be kept apart: %j', (keys) => {
    expect(read({ 'clouds.yaml': yaml(''), ...keys })).toEqual(read(withOptions()))
  })

  test('anchors and merge keys work, and an entry is chosen by name', () => {
    const keys = { 'clouds.yaml': `${yaml().replace('a:', 'a: &a')}\n  b: {<<: *a, region_name: two}` }
    expect(read(keys, { name: 'b' })).toEqual({ ...read(withOptions()), region: 'two' })
    expect(() => read(keys)).toThrow('spec.cloud.name must choose a cloud; it has a, b')
    expect(() => read(keys, { name: 'c' })).toThrow('there is no cloud "c"; it has a, b')
  })

  test("the spec's region wins, picks that region's values and fills in the URL", () => {
    const keys = withOptions(
      'region_name: one',
      'regions: [one, {name: two, values: {auth: {auth_url: "https://{region_name}.test"}}}]',
    )
    expect(read(keys, { region: 'two' })).toMatchObject({ region: 'two', authURL: 'https://two.test/v3' })
    expect(read(keys)).toMatchObject({ region: 'one', authURL: 'https://cloud.test:5000/v3' })
  })

  test('a vendor profile comes from clouds-public.yaml', () => {
    const keys = { 'clouds.yaml': 'clouds: {a: {profile: acme, auth: {token: t}}}' }
    expect(() => read(keys)).toThrow('the vendor profile "acme" is not built in')
    const profile = 'public-clouds: {acme: {auth: {auth_url: "https://acme.test"}}}'
    expect(read({ ...keys, 'clouds-public.yaml': profile }).authURL).toBe('https://acme.test/v3')
  })

  test.each(['*hunter2', '!hunter2 x', '"hunter2', '@hunter2', 'hunter2: x', '[hunter2]', '{hunter2}'])(
    'the unquoted password %s is an error that names the place and not the password',
    (password) => {
      expect(() => read({ 'clouds.yaml': yaml(password) })).toThrow(
        /^(?!.*hunter2)clouds\.yaml(:\d+:\d+|.*auth\.password)/s,
      )
    },
  )

  test.each([
    ['interface: internal', { interface: 'internal' }],
    ['endpoint_type: adminURL', { interface: 'admin' }],
    ['region_name: null', { region: undefined }],
    ['verify: False', { tls: { rejectUnauthorized: false } }],
    ['insecure: yes', { tls: { rejectUnauthorized: false } }],
    ['cacert: ""', { tls: { rejectUnauthorized: true, ca: undefined } }],
    [
      'block_storage_endpoint_override: https://c.test/v3/',
      { overrides: { volume: { endpoint: 'https://c.test/v3' } } },
    ],
  ])('%s', (option, expected) => expect(read(withOptions(option))).toMatchObject(expected))
})

describe('certificates', () => {
  test.each([
    ['cacert: /etc/openstack/ca.pem', 'cacert'],
    ['cacert: /home/me/acme.crt', 'acme.crt'],
    ['verify: /etc/ssl/bundle.pem', 'cacert'],
    ['verify: true', 'ca.crt'],
  ])('"%s" uses the key %s', (option, key) => expect(read({ ...withOptions(option), [key]: CA }).tls.ca).toBe(CA))

  test('an empty CA means the usual roots', () => {
    expect(read({ ...withOptions('cacert: ca.pem'), cacert: '\n' }).tls).toEqual({ rejectUnauthorized: true })
  })

  test("the operator's own files and environment are not read", () => {
    vi.stubEnv('OS_PASSWORD', 'the operator')
    onTestFinished(() => {
      vi.unstubAllEnvs()
    })
    expect(() => read(withOptions(`cacert: ${import.meta.filename}`))).toThrow('the Secret has no key "cacert"')
    expect(() => read({ 'clouds.yaml': yaml('') })).toThrow('auth.password is missing')
    expect(() => read(openrc('OS_PASSWORD=$OS_PASSWORD'))).toThrow('the script is never run')
  })
})

describe('openrc', () => {
  test('variables, a script and clouds.yaml give the same credentials', () => {
    const script = openrc('#OS_REGION_NAME=no', 'export OS_PASSWORD="hunter2" # mine', "export OS_TENANT_NAME='p'; ls")
    const stored = [VARIABLES, script, withOptions()].map((keys) => storeSettings(read(keys)))
    expect(new Set(stored).size).toBe(1)
    expect(restoreSettings(stored[0] ?? '')).toEqual(read(VARIABLES))
  })

  test.each([
    [`'a $b "c" \\ #'`, 'a $b "c" \\ #'],
    ['"a \\$b \\"c\\" \\n"', 'a $b "c" \\n'],
    [`'it'\\''s'`, "it's"],
    ['a#b$', 'a#b$'],
    ['"${OS_USERNAME}-$OS_USERNAME"', 'me-me'],
    ['${UNSET:-"fall back"}', 'fall back'],
  ])('the shell word %s', (written, password) => {
    expect(read(openrc(`export OS_PASSWORD=${written}`)).auth).toMatchObject({ password })
  })

  test.each(['$OS_PASSWORD_INPUT', '$(cat hunter2)', '`cat hunter2`', '"hunter2'])(
    '%s needs a key beside it',
    (written) => {
      const keys = openrc('read -sr OS_PASSWORD_INPUT', `export OS_PASSWORD=${written}`)
      expect(() => read(keys)).toThrow(/^demo-openrc\.sh:4: OS_PASSWORD comes from a prompt(?!.*hunter2)/)
      expect(read({ ...keys, OS_PASSWORD: ' spaced \n' }).auth).toMatchObject({ password: ' spaced ' })
    },
  )

  test.each([
    'if [ "$1" = prod ]; then\n  export OS_PROJECT_NAME=prod\nelse\n  export OS_PROJECT_NAME=dev\nfi',
    'if true; then export OS_PROJECT_NAME=prod; fi',
    'if a; then\n  if b; then c; fi\n  OS_PROJECT_NAME=prod\nfi',
    '[ -n "$PROD" ] && export OS_PROJECT_NAME=prod',
    'test -z "$PROD" ||\n  export OS_PROJECT_NAME=prod',
    'case "$1" in\n  a) echo esac ;;\n  prod) OS_PROJECT_NAME=prod ;;\nesac',
    'for p in a b; do OS_PROJECT_NAME=prod; done',
    'prod() {\n  export OS_PROJECT_NAME=prod\n}',
    'function prod {\n  export OS_PROJECT_NAME=prod\n}',
  ])('an assignment that may not run is refused: %j', (script) => {
    const keys = openrc('export OS_PASSWORD=x OS_PROJECT_NAME=dev', script)
    expect(() => read(keys)).toThrow(/^demo-openrc\.sh:\d+: OS_PROJECT_NAME is set inside a condition/)
    expect(read({ ...keys, OS_PROJECT_NAME: 'p' }).auth).toMatchObject({ project: { name: 'p' } })
  })

  test('a variable that is set inside a condition cannot be used outside it', () => {
    const keys = openrc('if true; then P=prod; fi', 'export OS_PASSWORD=x OS_PROJECT_NAME=$P')
    expect(() => read(keys)).toThrow('demo-openrc.sh:4: OS_PROJECT_NAME comes from')
  })

  test.each([
    `for key in $( set | awk '{FS="="}  /^OS_/ {print $1}' ); do unset $key ; done`,
    'if [ -z "$OS_USERNAME" ]; then unset OS_USERNAME; fi',
    'if [ -z "${PROMPT:-}" ]; then\n  export PS1="(cloud) $PS1"\nfi',
    'case $- in\n  *i*) echo "if you\'re asked" ;;\n  (*) ;;\nesac',
    "# if it's not set\necho what if",
    'export OS_PROJECT_ID=old\nunset OS_PROJECT_ID',
    'OS_PROJECT_ID=admin openstack token issue',
    'export \\\n  A=1',
  ])('%j leaves the rest of a script as it is', (script) => {
    expect(read(openrc(script, 'export OS_PASSWORD=hunter2; export OS_PROJECT_NAME=p'))).toEqual(read(VARIABLES))
  })

  test.each([
    ['\u001b[1mexport OS_REGION_NAME=two', 'a control character'],
    ['A=1\rexport OS_REGION_NAME=two', 'a control character or a lone carriage return'],
    ["echo it's\nexport OS_REGION_NAME=two\necho that's all", 'a quote is not closed'],
  ])('%j is refused, and its variable not lost', (script, problem) => {
    expect(() => read(openrc(script))).toThrow(`demo-openrc.sh:3: ${problem}`)
  })

  test('a script that doubles a variable again and again is refused', () => {
    const keys = openrc('A=aa', ...Array.from({ length: 60 }, () => 'A=$A$A'), 'OS_PASSWORD=$A')
    expect(() => read(keys)).toThrow('OS_PASSWORD comes from')
  })
})

test.each(['', '/', '/v3', '/v3/', '//v3', '/v2.0', '/v3/auth/tokens'])(
  'auth_url ending in "%s" is the same cloud',
  (end) => {
    expect(read({ ...VARIABLES, OS_AUTH_URL: ` HTTPS://Cloud.test.:443/id${end}\n` }).authURL).toBe(
      'https://cloud.test/id/v3',
    )
  },
)

test.each<[Record<string, string>, string]>([
  [{}, 'it is empty'],
  [{ config: 'x' }, 'its keys are config'],
  [{ 'clouds.yaml': '' }, 'no entry under a top-level "clouds:"'],
  [{ ...VARIABLES, OS_USERNAME: '' }, 'the Secret: OS_USERNAME is missing'],
  [{ ...VARIABLES, OS_AUTH_URL: 'cloud.test:5000' }, 'OS_AUTH_URL must be a URL'],
  [{ ...VARIABLES, OS_AUTH_URL: 'https://me:pw@cloud.test' }, 'must not contain a user name or password'],
  [{ ...VARIABLES, OS_AUTH_TYPE: 'v3magic' }, '"v3magic" is not supported'],
  [{ ...VARIABLES, OS_APPLICATION_CREDENTIAL_ID: 'x' }, 'OS_APPLICATION_CREDENTIAL_SECRET is missing'],
  [{ ...VARIABLES, OS_AUTH_TYPE: 'token', OS_TOKEN: 'a\nb' }, 'OS_TOKEN has characters'],
  [{ ...VARIABLES, OS_INTERFACE: 'private' }, 'OS_INTERFACE must be public, internal or admin'],
  [{ ...VARIABLES, cacert: 'junk' }, 'not in PEM form'],
  [{ ...VARIABLES, OS_CERT: CA }, 'not a matching, unencrypted PEM pair'],
])('unusable settings say what is wrong: %#', (keys, message) => expect(() => read(keys)).toThrow(message))

describe('credentials as they are saved or pasted', () => {
  const lines = Object.entries(VARIABLES).map(([key, value]) => `export ${key}=${value}`)

  test.each(['\r', '\r\n', '\u2028'])('lines may end with %j', (ending) => {
    expect(read({ openrc: lines.join(ending) + ending })).toEqual(read(VARIABLES))
    if (ending !== '\u2028') expect(read({ 'clouds.yaml': yaml().replaceAll('\n', ending) })).toEqual(read(VARIABLES))
  })

  test.each<[Record<string, string>, string]>([
    [{ OS_AUTH_URL: 'https://cloud.test\rOS_USERNAME=me\rOS_PASSWORD=hunter2' }, 'a bare carriage return'],
    [{ openrc: lines.join('\n').replace('OS_USERNAME', '\u200bOS_USERNAME') }, 'openrc:2: a zero-width character'],
    [{ openrc: lines.join('\n').replace('hunter2', 'hunter\u00a02') }, 'openrc:3: a no-break space'],
    [{ ...VARIABLES, OS_USERNAME: 'me\u200b' }, 'OS_USERNAME has a zero-width character'],
    [{ 'clouds.yaml': yaml().replace('username', 'user\u00adname') }, 'clouds.yaml:5:11: a soft hyphen'],
  ])('%j names its cause', (keys, message) => expect(() => read(keys)).toThrow(message))
})
