import { Failure } from '../../engine/model/failure.ts'
import { integer, list, record, string } from '../../engine/resource/schema.ts'
import { TemplateError } from '../../hot/core/template-error.ts'
import { Secret } from '../../hot/value/value.ts'
import { compositeType, localType } from '../common/define.ts'
import { accessPolicy } from '../heat/access-policy.ts'
import { NO_EQUIVALENT } from './common/common-properties.ts'

/** A composite without members, since only a composite sees the template around it. */
export const user = compositeType({
  name: 'AWS::IAM::User',
  summary: 'A name for access keys to refer to. No Keystone user is made: a guest needs only its signal URL.',
  properties: {
    Policies: list('References to access policies. Policy documents have no effect, as in Heat.'),
    LoginProfile: record('Has no effect: there is no account to log in to.', {
      Password: string('The password.').secret(),
    }),
    Groups: list('Has no effect, as in Heat.'),
    Path: string('Has no effect, as in Heat.'),
  },
  attributes: {},
  expand({ parent, definition, identity, properties: { Policies: policies = [] } }) {
    for (const [index, name] of policies.entries()) {
      if (typeof name !== 'string' || parent.resources.get(name)?.implementation.name === accessPolicy.name) continue
      const place = definition.properties.locate(['Policies', index])
      throw TemplateError.at(place, `this template has no ${accessPolicy.name} called "${name}"`)
    }
    return { stack: parent.assemble(definition, [], identity) }
  },
  attribute: (_, name) => (name === 'show' ? null : undefined),
  reference: ({ identity }) => identity.name,
})

export const accessKey = localType({
  name: 'AWS::IAM::AccessKey',
  summary: 'A random key and secret, for scripts that expect them. They open nothing, in OpenStack or the operator.',
  generated: true,
  onlyInStack: true,
  properties: {
    UserName: string('A reference to a user of this stack.').required(),
    Serial: integer('A number that rotates the key.').unsupported(NO_EQUIVALENT),
    Status: string('Whether the key works.').oneOf('Active', 'Inactive').unsupported(NO_EQUIVALENT),
  },
  attributes: { UserName: 'The name of its user.', SecretAccessKey: 'Its secret.' },
  compute(resource, random) {
    const { UserName: name } = resource.properties
    if (!resource.peersOfType(user.name).some(({ physicalName }) => physicalName === name)) {
      throw new Failure('Template', `the stack has no ${user.name} called "${name}"`, { property: 'UserName' })
    }
    return { secret: resource.data.get('secret') ?? new Secret(random.uuid().replaceAll('-', '')) }
  },
  attribute({ terms, data }, name) {
    if (name === 'show') return null
    return (name === 'UserName' ? terms.get(name) : data.get('secret')) ?? null
  },
})
