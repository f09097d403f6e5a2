import { describe, expect, test } from 'vitest'
import { byPath } from '../../../src/client/paths.ts'
import { criticalPath } from '../../../src/client/inspect/timeline.ts'
import { newEvents } from '../../../src/client/inspect/events.ts'
import { graphLines } from '../../../src/cli/terminal/graph.ts'
import { table } from '../../../src/cli/terminal/layout.ts'
import { changeLines } from '../../../src/cli/terminal/plan.ts'
import { kubectl } from '../../../src/client/text/shell.ts'
import { timelineLines } from '../../../src/cli/terminal/timeline.ts'
import { treeLines } from '../../../src/cli/terminal/tree.ts'

const ID = '3f2c1a9e-0b7d-4c55-9a41-6f0e8d2b7c13'
const HEAD = ['RESOURCE', 'TYPE', 'STATUS', 'ID', 'REASON']
const ROW = ['web_group/14/server', 'OS::Nova::Server', 'CREATE_FAILED', ID, 'No valid host was found. '.repeat(5)]
const row = (path: string, status = 'CREATE_COMPLETE', reason?: string) => ({ path, type: 'T', status, reason })

describe('a table', () => {
  test.each([30, 80, 130])('fits %i columns and loses nothing', (width) => {
    const lines = table(HEAD, [ROW], width, 2)
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(width)
    expect(lines.join('').replaceAll(' ', '')).toContain(ID)
    expect(lines.join(' ').match(/found/g)).toHaveLength(5)
  })

  test('has one line for each row in a pipe', () => {
    expect(table(HEAD, [ROW, ['a', 'b', 'c', undefined, 'two\nlines']], Infinity, 2)).toHaveLength(3)
  })

  test('aligns wide characters, and passes no control character on', () => {
    expect(table(['NAME', 'X'], [['網路', '\u001b[2J']], 80)).toEqual(['NAME  X', '網路  \ufffd[2J'])
  })
})

test('a nested stack sorts just before its members, and those by number', () => {
  const paths = ['a', 'a/2', 'a/2/x', 'a/10', 'a-b']
  expect(
    paths
      .toReversed()
      .map((path) => ({ path }))
      .toSorted(byPath),
  ).toEqual(paths.map((path) => ({ path })))
})

test('a tree gives the reason only at the resource that failed', () => {
  const rows = [row('a', 'CREATE_FAILED', 'a/x: no room'), row('a/x', 'CREATE_FAILED', 'no room'), row('b%2Fc')]
  expect(treeLines({ path: 's', type: '', status: 'CREATE_FAILED' }, rows, 80)).toEqual([
    's        CREATE_FAILED',
    '├─ a     CREATE_FAILED    T',
    '│  └─ x  CREATE_FAILED    T',
    '│       no room',
    '└─ b/c   CREATE_COMPLETE  T',
  ])
})

test('a name stays text in a graph', () => {
  const nodes = [{ path: 'a"] <b>\\', type: 'T', requires: [] }]
  expect(graphLines(nodes, 'mermaid', false)).toContain('  n0["a#34;#93; #60;b#62;#92;<br>T"]')
  expect(graphLines(nodes, 'dot', false)).toContain(String.raw`  n0 [label="a\"] <b>\\\nT"]`)
})

describe('a timeline', () => {
  const span = (path: string, start: number, end: number) => ({ path, status: 'CREATE_COMPLETE', start, end })
  const spans = [
    span('quick', 0, 1),
    span('net', 0, 5),
    span('g', 5, 20),
    span('g/a', 5, 9),
    span('g/b', 5, 20),
    span('ip', 20, 22),
  ]
  const edges = [
    ['g', 'quick'],
    ['g', 'net'],
    ['ip', 'untouched'],
    ['untouched', 'g'],
  ] as const

  test('follows the critical path into and out of a nested stack, and through what was left alone', () => {
    expect(criticalPath(spans, edges)).toEqual(['net', 'g/b', 'ip'])
  })

  test('fits the terminal, and keeps the critical path when it leaves rows out', () => {
    const lines = timelineLines({ spans: [...spans, span('x'.repeat(200), 0, 21)], critical: ['ip'] }, 1, 80)
    expect(Math.max(...lines.map(({ length }) => length))).toBeLessThanOrEqual(80)
    expect(lines.join('\n')).toMatch(/\* ip +█+ .*\n {2}…x+ ░+.*\n {2}and 5 quicker/)
  })
})

test('new events are told from old ones although some are alike', () => {
  const events = (letters: string) => [...letters].map((status) => ({ time: 't', status }))
  expect(newEvents(events('aab'), events('abbc'))).toEqual(events('bc'))
  expect(newEvents(events('ab'), events('ab'))).toEqual([])
  expect(newEvents(events('ab'), events('cd'))).toEqual(events('cd'))
})

test('a plan shows only the changed lines of a long value, and says what is lost', () => {
  const differences = [{ property: 'user_data', before: 'a\nb\nc\n', after: 'a\nB\nc\n' }]
  const change = { path: 'vm', type: 'T', action: 'Replace', properties: ['user_data'], differences, losesData: true }
  expect(changeLines([change], 80)).toEqual([
    '! REPLACE vm (T)',
    '    user_data: (forces the replacement)',
    '      - b',
    '      + B',
    '    DATA LOSS: what is stored on it is destroyed.',
  ])
})

test('a command to paste quotes names, and leads to the same cluster', () => {
  expect(kubectl({ namespace: 'n', context: 'c' }, 'heat', "$(x) it's")).toBe(
    String.raw`kubectl heat '$(x) it'\''s' -n n --context c`,
  )
})
