import { entries } from '../../../engine/resource/coerce.ts'
import type { ResourceContext, ResourceData } from '../../../engine/resource/context.ts'
import type { Change, ObjectType, ChangeMethod } from '../../../engine/resource/resource-type.ts'
import { string } from '../../../engine/resource/schema.ts'
import { TemplateError } from '../../../hot/core/template-error.ts'
import { truthy } from '../../../hot/value/python.ts'
import { didYouMean } from '../../../hot/core/suggest.ts'
import { equal, isKnown, reveal, type Term, type TermDict, UNKNOWN } from '../../../hot/value/value.ts'
import type { Cloud } from '../../cloud/cloud.ts'
import { objectType } from '../../common/define.ts'
import { deploymentProperties, runAction, runDelete } from './deployment-action.ts'
import { deploymentEndpoint, outputsOf, STANDARD_OUTPUTS } from './deployment-outcome.ts'
import { fieldsOf, givenInputs, shownConfig } from './derived-config.ts'
import { resourceName } from '../../common/resource-name.ts'
import { nameField } from '../../common/agent-metadata.ts'

type Shape = typeof deploymentProperties

export const structuredProperties = {
  input_key: string("The name of the function that stands for an input's value in the config.").default('get_input'),
  input_values_validate: string('Whether an input without a value is null (`LAX`) or an error (`STRICT`).')
    .default('LAX')
    .oneOf('LAX', 'STRICT'),
}

function derivedOf({ data }: Pick<ResourceData, 'data'>): TermDict | undefined {
  return entries(data.get('derived') ?? null)
}

/** An adopted deployment has published no config, so its inputs come from its properties. */
function inputsBefore({ before, data, peer }: Change<Shape>): TermDict[] {
  const derived = derivedOf({ data })
  if (derived || !data.has('outputs')) return fieldsOf(derived?.get('inputs'))
  return givenInputs(shownConfig(peer(before.config ?? '')) ?? new Map(), before.input_values)
}

function classify(change: Change<Shape>): ChangeMethod | undefined {
  const { after, changed, unknown, peer } = change
  const config = changed.size > 0 && after.config ? shownConfig(peer(after.config)) : undefined
  if (!config) return undefined
  const valueOf = (fields: TermDict): Term => fields.get('value') ?? null
  const before = new Map<string, Term>(inputsBefore(change).map((fields) => [nameField(fields), valueOf(fields)]))
  const values = unknown?.get('input_values') ?? after.input_values
  const forcing = givenInputs(config, values).some((fields) => {
    const old = before.get(nameField(fields))
    const flagged = truthy(reveal(fields.get('replace_on_change') ?? null))
    if (!flagged || old === undefined) return false
    return values === UNKNOWN || !isKnown(valueOf(fields)) || !equal(reveal(old), reveal(valueOf(fields)))
  })
  return forcing
    ? { action: 'replace', because: ['input_values', 'config'].filter((name) => changed.has(name)) }
    : undefined
}

function attribute(context: ResourceContext<Cloud, Shape>, name: string): Term {
  const output = outputsOf(context).get(name)
  if (output !== undefined) return context.secrets().taint(output)
  const config = shownConfig(context.peer(context.properties.config ?? ''))
  const names = [...STANDARD_OUTPUTS, ...fieldsOf(config?.get('outputs')).map(nameField)]
  if (names.includes(name)) return null
  const message = `the config of "${resourceName(context)}" has no output "${name}".${didYouMean(name, names)}`
  throw TemplateError.at(undefined, message)
}

/** A guest that is taken back polls the URL that was lost, so it could not run the config again. A new one can. */
function recover(context: ResourceContext<Cloud, Shape>): Promise<string | undefined> {
  const server = context.peer(context.properties.server)
  const isNew = server?.type === 'OS::Nova::Server' && !server.data.has('adopted')
  return Promise.resolve(isNew ? undefined : context.key)
}

const behaviour: Omit<ObjectType<Cloud, Shape>, 'kind' | 'name' | 'summary' | 'properties'> = {
  cloudless: true,
  attributes: {
    deploy_stdout: 'What the config printed. Each of its outputs is an attribute too.',
    deploy_stderr: 'What it printed as errors.',
    deploy_status_code: 'Its exit status.',
  },
  anyAttribute: true,
  endpoint: deploymentEndpoint,
  needsSignalUrl: ({ signal_transport: transport }) => transport !== 'NO_SIGNAL',
  classify,
  recover,
  create: ({ key }) => Promise.resolve(key),
  completeCreate: (context) => runAction(context, 'CREATE'),
  update: (context) => runAction(context, 'UPDATE'),
  delete: runDelete,
  suspend: (context) => runAction(context, 'SUSPEND'),
  resume: (context) => runAction(context, 'RESUME'),
  read: () => Promise.resolve(new Map()),
  attribute,
}

export const softwareDeployment = objectType({
  name: 'OS::Heat::SoftwareDeployment',
  summary: "Has a server's agent run a config, and waits for its outputs.",
  properties: deploymentProperties,
  ...behaviour,
})

export const structuredDeployment = objectType({
  name: 'OS::Heat::StructuredDeployment',
  summary: "A deployment that puts its inputs' values into a structured config.",
  properties: { ...deploymentProperties, ...structuredProperties },
  ...behaviour,
})
