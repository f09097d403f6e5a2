import { provider } from '../../engine/resource/template-resource.ts'
import { integer, map, string } from '../../engine/resource/schema.ts'
import { followPath } from '../../hot/functions/select-path.ts'
import { UNKNOWN } from '../../hot/value/value.ts'
import { compositeType } from '../common/define.ts'
import { embedStack } from '../heat/groups/embedded-stack.ts'

const OUTPUTS = 'Outputs.'

export const stack = compositeType({
  name: 'AWS::CloudFormation::Stack',
  summary: 'A template at a URL, run as a nested stack. Its attributes are `Outputs.NAME`.',
  properties: {
    TemplateURL: string("The template's URL, or its path among the stack's files.").required().updatable(),
    Parameters: map('The values of its parameters.').updatable(),
    TimeoutInMinutes: integer('The minutes that creating or updating it may take.').updatable(),
  },
  attributes: {},
  lateAttributes: true,
  expand(expanding) {
    const { TemplateURL: path, TimeoutInMinutes: minutes } = expanding.properties
    const from = { template: 'TemplateURL', parameters: 'Parameters' }
    return embedStack(expanding, path === undefined ? undefined : { path }, from, minutes)
  },
  attribute(nested, name, path) {
    const { stack: inner, undecided } = nested.expansion
    if (!name.startsWith(OUTPUTS)) return name === 'show' ? null : undefined
    const output = name.slice(OUTPUTS.length)
    if (inner.outputs.has(output)) return followPath(nested.output(output), path)
    return undecided && inner.resources.size === 0 ? UNKNOWN : undefined
  },
  attributeNames: ({ expansion }) => [...expansion.stack.outputs.keys()].map((name) => OUTPUTS + name),
  reference: (nested) => provider.reference?.(nested) ?? nested.id,
})
