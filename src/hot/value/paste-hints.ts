const PASTE_MISTAKES = [
  { pattern: /^```/m, message: 'a Markdown fence; remove this line and the one that closes it' },
  {
    pattern: /\u00a0(?<=^ {0,200}(?:- ?)?(?:[\w:.-]{1,200}:)?.)/m,
    message: 'a no-break space, which YAML does not count as a space',
  },
]

/** Finds debris from copying a web page. It may be some lines before `offset`, where the parser failed. */
export function findPasteMistake(text: string, offset: number): { message: string; offset: number } | undefined {
  const end = text.indexOf('\n', offset)
  const read = end < 0 ? text : text.slice(0, end)
  const mistake = PASTE_MISTAKES.find(({ pattern }) => pattern.test(read))
  return mistake && { message: mistake.message, offset: read.search(mistake.pattern) }
}
