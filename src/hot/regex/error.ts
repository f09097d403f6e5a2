/** A pattern or replacement that Python would reject, or a match that took too long. Never quotes either text. */
export class RegexError extends Error {
  override readonly name = 'RegexError'
}
