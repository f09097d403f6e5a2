import { dumps } from '../../hot/value/json.ts'
import { str } from '../../hot/value/python.ts'
import { type Dict, isDict, isList, type Value } from '../../hot/value/value.ts'

/** Heat shows each parameter as text, and Terraform can read nothing else. `isJson` tells a JSON list from a plain one. */
export function parameterTexts(parameters: Dict, isJson: (name: string) => boolean): Record<string, string> {
  const text = (name: string, value: Value): string => {
    if (isList(value) && !isJson(name)) return value.map(str).join(',')
    return isList(value) || isDict(value) ? dumps(value) : str(value)
  }
  return Object.fromEntries([...parameters].map(([name, value]) => [name, text(name, value)]))
}
