import type { Blocker } from '../../engine/model/failure.ts'

const ID = /(?<![\w-])[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}(?![\w-])/g
/** As in "is used by endpoint group " and "is currently used by VPN service(s) (". */
const NOUN = /.*\b(?:by|for|with) (?:the |an? )?((?:\w+ )?\w+)(?:\(s\))?:? [(['"]*$/s
const ONLY_SEPARATORS = /^[\s,'"]*$/

/**
 * The objects whose ids a refusal gives. Each plug-in of a service can add its own users of an object, such as a VPN
 * service on a router, and only the message tells of them.
 */
export function objectsNamedIn(message: string): Blocker[] {
  const before = message.split(ID)
  let type = 'object'
  return (message.match(ID) ?? []).map((id, index) => {
    const words = before[index] ?? ''
    if (!ONLY_SEPARATORS.test(words)) type = NOUN.exec(words)?.[1]?.toLowerCase().replace(' ', '_') ?? 'object'
    return { type, id }
  })
}
