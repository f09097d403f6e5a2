export const counted = (count: number, noun: string): string =>
  `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`

/** The plugin's messages begin in lower case, and may begin with a name, which must stay as it is. */
export const sentence = (text: string): string =>
  text.replace(
    /^(the|there|this|it|no|cannot|someone|what|every|if|an?) /,
    (word) => word[0]?.toUpperCase() + word.slice(1),
  )

/** A test of whether some texts have every word of a search. */
export function matcher(search: string): (...texts: readonly (string | undefined)[]) => boolean {
  const words = search.toLowerCase().split(/\s+/).filter(Boolean)
  return (...texts) => {
    const whole = words.length > 0 ? texts.join(' ').toLowerCase() : ''
    return words.every((word) => whole.includes(word))
  }
}
