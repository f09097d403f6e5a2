const PART = /([ \t\r\n]+)|'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)|([^ \t\r\n'"\\]+)/gsy

/**
 * The words of a command, by the rules of Python's `shlex.split`, which Heat uses. They are not quite a shell's: `$` and
 * `#` mean nothing. Undefined if a quote is not closed, or it ends in a backslash.
 */
export function splitCommand(command: string): string[] | undefined {
  const words: string[] = []
  let [length, inWord] = [0, false]
  for (const [part, space, single, double, escaped, plain] of command.matchAll(PART)) {
    const text = single ?? double?.replaceAll(/\\(["\\])/g, '$1') ?? escaped ?? plain ?? ''
    if (!space) words.push((inWord ? (words.pop() ?? '') : '') + text)
    inWord = !space
    length += part.length
  }
  return length === command.length ? words : undefined
}
