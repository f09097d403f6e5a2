import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { DEFAULT_LIMITS } from '../../../../src/hot/core/limits.ts'
import { fromPlain } from '../../../../src/hot/value/plain.ts'
import { TemplateError } from '../../../../src/hot/core/template-error.ts'
import { withExpressionBudget } from '../../../../src/hot/core/budget.ts'
import { evaluateYaql, parseYaql, YaqlError } from '../../../../src/hot/yaql/index.ts'
import { LIBRARY } from '../../../../src/hot/yaql/library/index.ts'

function run(source: string, data: unknown = null, limits = DEFAULT_LIMITS) {
  return withExpressionBudget(limits, () => evaluateYaql(parseYaql(source), fromPlain(data), limits))
}

function failure(source: string, data: unknown = null, limits = DEFAULT_LIMITS) {
  try {
    run(source, data, limits)
    return undefined
  } catch (error) {
    if (error instanceof YaqlError) return error
    if (error instanceof TemplateError) return new YaqlError(error.message, 'limit', 0)
    throw error
  }
}

describe('errors', () => {
  test.each([
    ['1 == 1', 3, 'unexpected "="; expected a value'],
    ['[1, 2', 5, 'unexpected end of the expression; expected "," or "]"'],
    ["1 + 'a", 4, 'the string is never closed'],
    ["'port ' + 1", 8, 'operator "+" is not defined for (string, integer)'],
    ['$.data.where($)', 7, 'method "where" of null is not defined for (expression)'],
    ['[{a => 1}].select($.b)', 20, 'the dict has no key "b"'],
    ['toUpper(a)', 0, 'unknown function "toUpper"; call it as value.toUpper()'],
  ])('%s names the place and the cause', (source, position, message) => {
    expect(failure(source)).toMatchObject({ position, message })
  })

  test.each([
    'int($.data)',
    '{}[$.data]',
    '$.data.nope()',
    "regex('(' + $.data)",
    "('{' + $.data + '}').format()",
    '1.assert(false, $.data)',
    'call($.data, [], {})',
    'call(len, [], {$.data => 1})',
    'datetime($.data)',
  ])('%s keeps its data out of the message', (source) => {
    expect(failure(source, 'hunter2')?.message).not.toContain('hunter2')
  })

  test.each(['now()', 'random()', 'random(1, 6)'])('%s is refused as unrepeatable', (source) => {
    expect(failure(source)?.message).toContain('every reconcile')
  })
})

describe('limits', { timeout: 30_000 }, () => {
  test.each([
    'sequence().len()',
    '1.repeat().len()',
    '[1].cycle().len()',
    '[sequence()].flatten()',
    'list(sequence())',
    'dict([sequence()].select([$.len(), 1]))',
    'generateMany(1, sequence()).len()',
    'generate(1, true, $).len()',
    'def(f, f()) -> f()',
    'def(f, switch($ = 0 => 1, true => f($ - 1) + f($ - 1))) -> f(60)',
    'range(200).select(range(200).select(range(200).select(range(200).sum()).sum()).sum())',
    'range(100).aggregate([$1, $1], 0)',
    'set(range(100).aggregate([$1, $1], 0)).len()',
    'str(range(100).aggregate([$1, $1], 0))',
    'range(100).aggregate([$1, $1], []).flatten().len()',
    'range(100).aggregate($1 + $1, a)',
    'range(100).aggregate($1 * $1, 3)',
    'range(200).select(range(200).select(a * 9000))',
    'range(200).select(range(200).select(pow(7, 20000) mod 3))',
    'range(200).aggregate(range(200).aggregate($1.select($), $1), [1])',
    'pow(9, pow(9, 9))',
    'pow(pow(3, 30000), pow(3, 30000), pow(7, 20000))',
    'shiftBitsLeft(1, 99999999999)',
    'a * 99999999999',
    '[1] * 99999999999',
    "(a * 9000).replace('', a * 9000)",
    "'{:999999999}'.format(1)",
    "'{:.999999999f}'.format(1.5)",
    `${'('.repeat(5000)}1${')'.repeat(5000)}`,
    `1${' + 1'.repeat(5000)}`,
  ])('runaway %# stops at a limit', (source) => {
    expect(failure(source)?.kind).toBe('limit')
  })

  test('a pattern that backtracks for ever is stopped', () => {
    expect(failure("(a * 60 + '!') =~ '^(a+)+$'")?.message).toContain('200 ms')
  })

  test('matches that are each quick enough are stopped together', () => {
    const source = "range(200).select(range(200).where((a * 19 + '!') =~ '^(a+)+$').len())"
    expect(failure(source)?.message).toContain('1500000 steps')
  })

  test('a full cross product of two collections at the limit is allowed', () => {
    expect(run('range(200).select(let(x => $) -> range(200).where($ + 1 = $x).len()).sum()')).toBe(199n)
  })

  test('thousands of simple matches are allowed', () => {
    expect(run("range(200).select(range(20).where(str($) =~ '^1').len()).sum()")).toBe(2200n)
  })

  test('the limits can be raised', () => {
    const limits = { ...DEFAULT_LIMITS, yaqlIterators: 1000, yaqlMemory: 100_000 }
    expect(run('range(1000).sum() + (a * 20000).len()', null, limits)).toBe(519_500n)
  })
})

test('a selector sees a named group as a variable', () => {
  expect(run("regex('(?P<word>[a-z]+)').search('12ab', $word.value)")).toBe('ab')
})

describe('any input gives a value or a located YaqlError', { timeout: 60_000 }, () => {
  const names = [...LIBRARY.keys()].filter((name) => !name.startsWith('#'))
  const operators = '+ - * / mod = != < >= in and or =~ -> . ?.'.split(' ')
  const atoms =
    "$ $2 $.data 0 1 -1 3 2.5 pow(9,30) float(nan) float(inf) null true a '' '{:5}' '(' [] [1,2] {a=>1} set(1) range(3) regex(a) datetime(0) timespan(1)".split(
      ' ',
    )
  const { expression } = fc.letrec<{ expression: string; args: string }>((tie) => ({
    args: fc.array(tie('expression'), { maxLength: 3 }).map((args) => args.join(', ')),
    expression: fc.oneof(
      { maxDepth: 2 },
      fc.constantFrom(...atoms),
      fc.tuple(fc.constantFrom(...names), tie('args')).map(([name, args]) => `${name}(${args})`),
      fc
        .tuple(tie('expression'), fc.constantFrom(...names), tie('args'))
        .map(([on, name, args]) => `(${on}).${name}(${args})`),
      fc
        .tuple(tie('expression'), fc.constantFrom(...operators), tie('expression'))
        .map((parts) => `(${parts.join(' ')})`),
    ),
  }))
  const soup = fc.array(fc.constantFrom(...atoms, ...operators, ...'( ) [ ] { } , => len( \' " ` \\'.split(' ')))

  test.each([
    ['text', fc.string({ unit: 'binary' })],
    ['tokens', soup.map((tokens) => tokens.join(' '))],
    ['calls', expression],
  ])('%s', async (_, sources) => {
    const property = fc.property(sources, fc.jsonValue({ maxDepth: 2 }), (source, data) => {
      const error = failure(source, data)
      expect(error ? error.position : 0).toBeLessThanOrEqual(source.length)
    })
    await fc.assert(property, { seed: 1, numRuns: 3000 })
  })
})
