import { expect, test } from 'vitest'
import { SecretIndex } from '../../../src/engine/masking/secret-index.ts'
import { Secret } from '../../../src/hot/value/value.ts'

const scrub = (secret: string, message: string) => new SecretIndex([new Secret(secret)]).scrub(message)

test.each([
  ['folded', 'one\ntwo  three\n', 'got one two three.', 'got ******.'],
  ['escaped by Python', `it's "x"\n`, `got 'it\\'s "x"\\n'`, "got '******'"],
  ['escaped to ASCII', 'pässword', 'got "p\\u00e4ssword"', 'got "******"'],
  ['cut short', 'Zq81kTn30aLxP7vv2Rc9', 'got Zq81kTn30aLxP...', 'got ******...'],
  ['cut at both ends, twice', 'Zq81kTn30aLxP7vv2Rc9', '81kTn30aLxP7 or n30aLxP7vv2Rc!', '****** or ******!'],
  [
    'of plain words and cut short',
    'correct horse battery staple and more',
    '[correct horse battery staple and]',
    '[******]',
  ],
])('a secret is masked in a message when it is %s', (_how, secret, message, shown) => {
  expect(scrub(secret, message)).toBe(shown)
})

test('a message keeps the words that it happens to share with a secret script', () => {
  const message = '/usr/local/bin/setup: command not found'
  expect(scrub('#!/bin/sh\n/usr/local/bin/setup --password Zq81kTn3\n', message)).toBe(message)
})

test('a value that a secret script merely names is no secret', () => {
  expect(new SecretIndex([new Secret('connect 192.168.100.200 Zq81kTn3')]).taint('192.168.100.200')).toBe(
    '192.168.100.200',
  )
})

test('a long script is found whole in a value, and by its lines in a message', () => {
  const script = Array.from({ length: 1000 }, (_, line) => `configure --node ${line} --Key K${line * 7919}`).join('\n')
  const secrets = new SecretIndex([new Secret(script)])
  expect(secrets.scrub('+ configure --node 5 --Key K39595: failed')).toBe('+ ******: failed')
  expect(secrets.scrubWhole(`ran ${JSON.stringify(script)}`)).toBe('ran "******"')
})
