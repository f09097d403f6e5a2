import { expect, test } from 'vitest'
import { runPlugin } from './built.ts'

const printed = async (...args: string[]) => (await runPlugin(args)).stdout

test('columns keep their own order, and are named without regard to case or spaces', async () => {
  const newest = ['template-version', 'list', '--filter', 'alias=wallaby', '-c', 'type', '-c', 'VERSION']
  expect(await printed(...newest, '-f', 'value')).toBe('heat_template_version.2021-04-16 hot\n')
  expect(await printed(...newest, '-f', 'csv')).toBe('"Version","Type"\n"heat_template_version.2021-04-16","hot"\n')
  expect(JSON.parse(await printed(...newest, '-f', 'json'))).toEqual([
    { Version: 'heat_template_version.2021-04-16', Type: 'hot' },
  ])
  expect(await printed('resource-type', 'show', 'OS::Heat::None', '-f', 'shell', '-c', 'Resource Type')).toBe(
    'resource_type="OS::Heat::None"\n',
  )
})

test('filters on one column are alternatives, and those on several must all match', async () => {
  const list = (filter: string) => printed('template-version', 'list', '-f', 'value', '-c', 'alias', '--filter', filter)
  expect(await list('alias=rocky;alias=pike')).toBe('pike\nrocky\n')
  expect(await list('alias=rocky;type=cfn')).toBe('')
})

test.each([
  [['-c', 'colour'], 'there is no column "colour"; the columns are Version, Type, Aliases'],
  [['--filter', 'colour=red'], 'there is no column "colour"'],
  [['--filter', 'hot'], 'Give a column and a value'],
])('%j is refused', async (flags, message) => {
  expect(await runPlugin(['template-version', 'list', ...flags])).toMatchObject({
    code: 1,
    stderr: expect.stringContaining(message),
  })
})
