const SECRET = /pass(word|wd|phrase)|(^|[_.-])(pass|pwd?)($|[_.-])|secret|token|(private|api)[_.-]?key|credential/i
/** `password_length` is about a secret, and is not one. */
const ABOUT_ONE = /(name|[_.-]id|uuid|ref|url|uri|length|file|path|type|ttl|expiration|provider|method|format)s?$/i

export function looksSecret(name: string): boolean {
  return SECRET.test(name) && !ABOUT_ONE.test(name)
}
