import { readFile } from 'node:fs/promises'
import { heatStackName } from '../../../api/heat-api-stack.ts'
import type { SpecInput } from '../../../api/spec.ts'
import type { AdoptionCheck } from '../../../engine/index.ts'
import type { Connection } from '../../../engine/model/desired-state.ts'
import type { StackInput } from '../../../hot/core/definition.ts'
import { decodeValue } from '../../../hot/value/encoding.ts'
import type { Dict, Value } from '../../../hot/value/value.ts'
import type { Cloud } from '../../../resources/cloud/cloud.ts'
import { UserError } from '../../../client/user-error.ts'
import { decodeLocal } from '../../files/decode.ts'
import { heatStackFor } from '../../../client/spec/manifest.ts'
import { secretFor } from '../../../client/spec/secret-manifest.ts'
import { parseParameters } from '../../options/options.ts'
import { askForSecrets } from '../../terminal/prompt.ts'
import { describeDrift, checkAdoption } from '../../../client/plan/check-adoption.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { note, warn } from '../../terminal/style.ts'
import type { MigrationOptions } from '../../options/migration-options.ts'
import { sortedByPath } from '../../../client/paths.ts'
import { printObjects } from '../../terminal/present.ts'
import { withSpecFields } from '../manifest.ts'
import { withCloud } from '../connect.ts'
import { documentFile } from '../../../client/text/documents.ts'
import { HeatInventory } from './heat-inventory.ts'
import { fetchTemplateUrls, placeFiles } from './files.ts'
import { HeatClient, type HeatStackSummary, type StackAddress } from '../heat-client.ts'
import { splitEnvironment, hiddenNames, maskedNames, registryOf, unknownNames, withParameters } from './parameters.ts'
import { adoptionWarning } from './blockers.ts'
import { forHeatApi, type StackInHeat } from './for-heat-api.ts'

export interface ImportOptions extends MigrationOptions {
  readonly name?: string
  readonly api?: boolean
  readonly parameter?: readonly string[]
  readonly parameterFile?: readonly string[]
}

interface Imported {
  readonly name: string
  /** Heat's name for it, if that is another. */
  readonly stackName: string | undefined
  readonly inHeat: StackInHeat
  readonly input: StackInput
  readonly inventory: HeatInventory
  readonly warnings: readonly string[]
}

interface Choices extends Pick<ImportOptions, 'name' | 'api'> {
  readonly given: Dict
}

const VALUES_KEY = 'values.yaml'

async function givenParameters({ parameter, parameterFile = [] }: ImportOptions): Promise<Dict> {
  const given = new Map<string, Value>(parseParameters(parameter))
  for (const pair of parameterFile) {
    const [, name, path] = /^([^=]+)=(.+)$/s.exec(pair) ?? []
    if (!name || !path) throw new UserError('--parameter-file must be of the form key=file')
    const bytes = await readFile(path).catch((error: Error) => {
      throw new UserError(`--parameter-file ${name}: ${error.message}`)
    })
    given.set(name, decodeLocal(path, decodeValue, bytes))
  }
  return given
}

/** Heat allows capitals and underscores in a stack's name, and Kubernetes does not. */
function kubernetesName(name: string): string {
  const labels = name.toLowerCase().slice(0, 240).split('.')
  return labels
    .map((label) => label.replaceAll(/[^a-z\d]/g, '-').replaceAll(/^-+|-+$/g, ''))
    .filter(Boolean)
    .join('.')
}

/** After a failed update, Heat holds objects that its API does not list. */
function requireComplete({ name }: StackAddress, { stack_status: status }: HeatStackSummary): void {
  if (status.endsWith('_COMPLETE') || status === 'CHECK_FAILED') return
  const advice = status.endsWith('_IN_PROGRESS')
    ? 'wait until it is complete'
    : 'bring it to a complete state in Heat first'
  throw new UserError(`stack ${name} is ${status}; ${advice}`)
}

async function promptForHidden(names: readonly string[]): Promise<Dict> {
  if (names.length === 0) return new Map()
  const problem = `Heat does not reveal the hidden ${names.length > 1 ? 'parameters' : 'parameter'} ${names.join(', ')}.`
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    const flags = names.map((name) => `--parameter-file ${name}=FILE`).join(' ')
    throw new UserError(
      `${problem} There is no terminal to ask; give what the stack was made with: ${flags}, or --parameter NAME=VALUE`,
    )
  }
  note(
    `${problem} Type what the stack was made with; it is not shown. A value of several lines needs --parameter-file.`,
  )
  return askForSecrets(names)
}

async function readInput(heat: HeatClient, stack: StackAddress, { given, api }: Choices): Promise<StackInput> {
  const [written, environment, stored] = await Promise.all([
    heat.document(stack, 'template'),
    heat.document(stack, 'environment'),
    heat.document(stack, 'files'),
  ])
  const template = documentFile('template.yaml', written)
  const registry = documentFile('environment.yaml', new Map([['resource_registry', registryOf(environment)]]))
  const files = await fetchTemplateUrls(template, placeFiles(stored, template, registry))
  const lacking = maskedNames(environment).some((name) => !given.has(name))
  const unmasked = lacking ? await heat.unmaskedEnvironment(stack) : undefined
  const values = new Map([...given, ...(await promptForHidden(unknownNames(environment, unmasked, given)))])
  const { parameters, visible, hidden } = splitEnvironment(
    environment,
    unmasked,
    values,
    hiddenNames([template, ...files]),
  )
  // A request to the API replaces the environments, and `spec.parameters` would go on overriding it.
  const shown = api ? withParameters(visible, parameters) : visible
  const environments = [
    ...(shown.size > 0 ? [documentFile('environment.yaml', shown)] : []),
    ...(hidden.size > 0 ? [{ ...documentFile('hidden.yaml', hidden), secret: true }] : []),
  ]
  return { template, environments, files, parameters: api ? new Map() : parameters }
}

function requireImportable({ name }: StackAddress, inventory: HeatInventory, { problems }: AdoptionCheck): void {
  const refuse = (reasons: Iterable<readonly [string, string]>, advice = ''): never => {
    const lines = Object.entries(sortedByPath(reasons)).map(([path, reason]) => `\n  ${path}: ${reason}`)
    throw new UserError(`stack ${name} cannot be imported:${lines.join('')}${advice}`)
  }
  if (inventory.boundToHeat.size > 0) {
    refuse(inventory.boundToHeat, '\nTake these out of the stack in Heat, then import it. docs/migrating.md says how.')
  }
  if (problems.size > 0) refuse(problems)
  const leftOver = inventory.notInTemplate()
  if (leftOver.length > 0)
    refuse(leftOver.map((path) => [path, "Heat holds it, but the stack's template leaves it out"]))
}

function indented(entries: Iterable<readonly [string, string]>): string {
  return Object.entries(sortedByPath(entries))
    .map(([path, id]) => `\n  ${path} (${id})`)
    .join('')
}

function guestWarnings({ pollingServers, adoptData, visited }: HeatInventory): string[] {
  const handles = [...adoptData].flatMap(([path, { secrets }]) =>
    secrets?.url === undefined ? [] : [[path, visited.get(path) ?? ''] as const],
  )
  const agents =
    'the agents of these servers still poll Heat, so a new or changed deployment waits until its server is replaced, ' +
    "or its agent is set up from the server's os_collect_config attribute:"
  const urls =
    "these handles keep Heat's URLs, so that no server is replaced. A server that is built later cannot signal the " +
    'operator through them; mark a handle unhealthy to give it a new URL:'
  return [
    ...(pollingServers.size > 0 ? [agents + indented(pollingServers)] : []),
    ...(handles.length > 0 ? [urls + indented(handles)] : []),
  ]
}

function keptByHeat({ nestedStacks }: HeatInventory): string[] {
  if (nestedStacks.size === 0) return []
  const stacks = indented([...nestedStacks].map(([path, { id }]) => [path, id]))
  return [
    `Either way Heat keeps these nested stacks. Never delete them there, since that deletes their resources:${stacks}`,
  ]
}

async function readStack(connection: Connection<Cloud>, nameOrId: string, choices: Choices): Promise<Imported> {
  const heat = new HeatClient(connection.cloud)
  const stack = await heat.find(nameOrId)
  if (!stack) throw new UserError(`Heat has no stack "${nameOrId}" in project ${connection.identity.projectId}`)
  const summary = await heat.show(stack)
  requireComplete(stack, summary)
  const name = choices.name ?? (choices.api ? heatStackName : kubernetesName)(stack.name)
  const inventory = await HeatInventory.of(heat, stack)
  const input = await readInput(heat, stack, choices)
  const stackName = name === stack.name ? undefined : stack.name
  const checked = await checkAdoption(name, input, inventory, connection, stackName)
  if (JSON.stringify(await heat.show(stack)) !== JSON.stringify(summary)) {
    throw new UserError(`stack ${stack.name} changed while it was being read; try again`)
  }
  requireImportable(stack, inventory, checked)
  const warnings = [
    ...[...inventory.visited].flatMap(([path, type]) => adoptionWarning(path, type)),
    ...guestWarnings(inventory),
    ...checked.drift.map(describeDrift),
  ]
  const inHeat = { ...stack, projectId: connection.identity.projectId, summary }
  return { name, stackName, inHeat, input, inventory, warnings }
}

function policyOf({ timeout_mins: minutes, disable_rollback, stack_status }: HeatStackSummary): Partial<SpecInput> {
  return {
    ...(minutes && { timeout: `${minutes}m` }),
    ...(!disable_rollback && { rollbackOnFailure: true }),
    ...(stack_status === 'SUSPEND_COMPLETE' && { powerState: 'Suspended' }),
  }
}

function objectsFor({ name, stackName, inHeat, input, inventory }: Imported, options: ImportOptions): object[] {
  const secret = `${name}-import`
  const hidden = input.environments.filter((file) => file.secret)
  const stringData = {
    [VALUES_KEY]: serialize(sortedByPath(inventory.adoptData), 'yaml'),
    ...Object.fromEntries(hidden.map(({ path, text }) => [path, text])),
  }
  const environments = input.environments.map(({ path, text, secret: isSecret }) =>
    isSecret ? { secretKeyRef: { name: secret, key: path } } : { path, inline: text },
  )
  const adopt = {
    valuesFrom: { secretKeyRef: { name: secret, key: VALUES_KEY } },
    resources: sortedByPath(inventory.adopt),
  }
  const plain = heatStackFor(name, { ...input, environments: [] }, options)
  const values = secretFor(secret, options.namespace, Object.entries(stringData))
  const stack = withSpecFields(plain, options, {
    ...policyOf(inHeat.summary),
    ...(stackName && { stackName }),
    adopt,
    ...(environments.length > 0 && { environments }),
  })
  return options.api ? forHeatApi(values, stack, inHeat) : [values, stack]
}

function nextSteps({ name, inventory }: Imported): string {
  return [
    `the Secret ${name}-import is printed in clear text: keep it out of Git.`,
    'Apply both; once the HeatStack is Ready, make Heat let go without deleting:',
    ...inventory.stacks.map((stack) => `  openstack stack abandon ${stack.id}`),
    'If Heat does not allow that, give every resource of the root template',
    '"deletion_policy: Retain", update the stack in Heat, and only then delete it.',
    ...keptByHeat(inventory),
    'Until Heat has let go, deleting either stack deletes the resources of both.',
    `To back out: kubectl heat abandon ${name} --forget`,
  ].join('\n')
}

export async function importStack(nameOrId: string, options: ImportOptions): Promise<void> {
  const given = await givenParameters(options)
  const imported = await withCloud(options, (cloud) => readStack(cloud, nameOrId, { ...options, given }))
  printObjects(objectsFor(imported, options), options.output)
  for (const warning of imported.warnings) warn(warning)
  note(nextSteps(imported))
}
