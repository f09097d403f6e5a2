type Labels = Readonly<Record<string, string>>

/** A comma inside parentheses belongs to a set of values. */
const REQUIREMENTS = /(?:[^,(]|\([^)]*\))+/g
const REQUIREMENT = /^(!?)\s*([\w./-]+)\s*(==?|!=|<|>|\bin\b|\bnotin\b|)\s*\(?([^()]*)\)?$/

function meets(requirement: string, labels: Labels): boolean {
  const [, not, key = '', operator, operand = ''] = REQUIREMENT.exec(requirement.trim()) ?? []
  const value = Object.hasOwn(labels, key) ? labels[key] : undefined
  const listed = operand.split(',').some((item) => item.trim() === value)
  if (operator === '') return (value === undefined) === (not === '!')
  if (operator === '<') return value !== '' && Number(value) < Number(operand)
  if (operator === '>') return value !== '' && Number(value) > Number(operand)
  return operator === '!=' || operator === 'notin' ? !listed : listed
}

/** As the API server decides it. An empty selector matches everything. */
export function matchesSelector(selector: string, labels: Labels = {}): boolean {
  return (selector.trim().match(REQUIREMENTS) ?? []).every((requirement) => meets(requirement, labels))
}
