import { group, groupOfValues, hot, numbered, value } from './templates.ts'

function inline(template: string): object {
  return { template: { inline: template } }
}

/** As many as fit in one Kubernetes object. */
function flat(): string {
  const lines = numbered(24_000, (index) => `  r${index}: {type: OS::Heat::None}`)
  return ['heat_template_version: 2021-04-16', 'resources:', ...lines].join('\n')
}

function repeated(side: number): object {
  const items = numbered(side, String)
  return { repeat: { for_each: { A: items, B: items }, template: 'A and B' } }
}

function digestOfRepeat(): object {
  return { digest: ['sha256', { list_join: [',', repeated(30)] }] }
}

/** As in Heat, a pattern is matched from the start only, so `(a+)+` backtracks only if something must follow it. */
function patterns(pattern: string): string {
  const constraints = [{ allowed_pattern: pattern }]
  const parameter = { type: 'string', default: `${'a'.repeat(40)}!`, constraints }
  return hot({ parameters: Object.fromEntries(numbered(50, (index) => [`p${index}`, parameter])) })
}

/** The specs of the costliest stacks of each kind that the default limits allow, or take longest to refuse. */
export const COSTLY: Readonly<Record<string, readonly object[]>> = {
  'a group of 10,000': [inline(groupOfValues(10_000))],
  'a group of 29,999': [inline(groupOfValues(29_999))],
  'a file of 24,000 resources': [inline(flat())],
  'heavy functions in 300 members': [
    {
      ...inline(hot({ resources: { group: group(300, { type: 'member.yaml' }) } })),
      files: { 'member.yaml': { inline: hot({ resources: { value: value(digestOfRepeat()) } }) } },
    },
  ],
  '10 stacks of 50 failing patterns': numbered(10, () => inline(patterns('(a+)+'))),
  '10 stacks of runaway patterns': numbered(10, () => inline(patterns('(a+)+b'))),
  '200 stacks of 500 values': numbered(200, () => inline(groupOfValues(500))),
}
