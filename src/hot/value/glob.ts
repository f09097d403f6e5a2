import { characters } from './python.ts'

/** Python's `fnmatchcase`: `*`, `?`, `[a-c]` and `[!a-c]`. It never backtracks past the last star. */
export function matchesGlob(name: string, pattern: string): boolean {
  if (!/[*?[]/.test(pattern)) return name === pattern
  const tokens = pattern.match(/\[!?.[^\]]{0,255}\]|./gsu) ?? []
  const text = characters(name)
  let [at, next, star, resume] = [0, 0, -1, 0]
  while (at < text.length) {
    const token = tokens[next]
    if (token === '*') [star, resume] = [next++, at]
    else if (token !== undefined && matchesOne(text[at] ?? '', token)) [at, next] = [at + 1, next + 1]
    else if (star < 0) return false
    else [at, next] = [++resume, star + 1]
  }
  return tokens.slice(next).every((token) => token === '*')
}

function matchesOne(char: string, token: string): boolean {
  if (token.length < 3) return token === '?' || token === char
  const negated = token.startsWith('[!')
  const ranges = [...token.slice(negated ? 2 : 1, -1).matchAll(/(.)(?:-(.))?/gsu)]
  return negated !== ranges.some(([, low = '', high = low]) => low <= char && char <= high)
}
