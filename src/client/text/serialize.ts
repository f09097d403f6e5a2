import { DEFAULT_SCALAR_STYLE_RULES, dump, SCALAR_STYLE, type ScalarLayout } from 'js-yaml'

export type Format = 'yaml' | 'json'

export function serialize(data: unknown, format: Format): string {
  if (format === 'json') return `${JSON.stringify(data, exactIntegers, 2)}\n`
  const scalarStyleRules = [...Object.values(DEFAULT_SCALAR_STYLE_RULES), quoteNumberLike]
  return dump(JSON.parse(JSON.stringify(data, integersAsText)), {
    lineWidth: -1,
    noRefs: true,
    skipInvalid: true,
    scalarStyleRules,
  })
}

function exactIntegers(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? JSON.rawJSON(`${value}`) : value
}

/** js-yaml cannot write a bigint. */
function integersAsText(_key: string, value: unknown): unknown {
  return typeof value === 'bigint' ? `${value}` : value
}

/** kubectl drops underscores and then accepts Go's number syntax, so it reads `0B1` and `1_e3` as numbers too. */
function quoteNumberLike(layout: ScalarLayout): void {
  const isPlainText = layout.style === SCALAR_STYLE.PLAIN && layout.node.tag.endsWith('str')
  if (isPlainText && /^[-+.\d][-+.\w]*$/.test(layout.node.value)) layout.style = SCALAR_STYLE.SINGLE_QUOTED
}
