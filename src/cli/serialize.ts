import { DEFAULT_SCALAR_STYLE_RULES, dump, SCALAR_STYLE, type ScalarLayout } from 'js-yaml'

export type Format = 'yaml' | 'json'

export function serialize(data: unknown, format: Format): string {
  if (format === 'json') return `${JSON.stringify(data, null, 2)}\n`
  const scalarStyleRules = [...Object.values(DEFAULT_SCALAR_STYLE_RULES), quoteNumberLike]
  return dump(data, { lineWidth: -1, noRefs: true, skipInvalid: true, scalarStyleRules })
}

/** kubectl drops underscores and then accepts Go's number syntax, so it reads `0B1` and `1_e3` as numbers too. */
function quoteNumberLike(layout: ScalarLayout): void {
  const isPlainText = layout.style === SCALAR_STYLE.PLAIN && layout.node.tag.endsWith('str')
  if (isPlainText && /^[-+.\d][-+.\w]*$/.test(layout.node.value)) layout.style = SCALAR_STYLE.SINGLE_QUOTED
}
