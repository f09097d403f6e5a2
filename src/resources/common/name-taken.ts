import { Failure } from '../../engine/model/failure.ts'

/** For an object whose id is its name, which is unique in the project. */
export function nameTaken(noun: string, name: string): Failure {
  return new Failure('InUse', `The ${noun} "${name}" exists already.`, {
    property: 'name',
    hint: 'Choose another name, or adopt it.',
    blockedBy: [{ type: noun.replaceAll(' ', '_'), id: name }],
  })
}
