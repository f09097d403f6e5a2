import { readFile } from 'node:fs/promises'
import type { SpecInput } from '../../../api/spec.ts'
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
import { describeDrift, type AdoptionCheck, checkAdoptionByDryRun } from '../../../client/dry-run/adoption.ts'
import { serialize } from '../../../client/text/serialize.ts'
import { note } from '../../terminal/style.ts'
import type { MigrationOptions } from '../../options/migration-options.ts'
import { amended, byPath, printObjects, warn } from '../manifest.ts'
import { visitCloud } from '../connect.ts'
import { readable } from '../../../client/text/documents.ts'
import { HeatInventory } from './heat-inventory.ts'
import { fetchUnkept, placeFiles } from './files.ts'
import { Heat, type HeatStackFacts, type StackAddress } from '../heat-client.ts'
import { divide, hiddenNames, maskedNames, registryOf, unknownNames } from './parameters.ts'
import { caveatFor } from './blockers.ts'

export interface ImportOptions extends MigrationOptions {
  readonly name?: string
  readonly parameter?: readonly string[]
  readonly parameterFile?: readonly string[]
}

interface Imported {
  readonly name: string
  readonly facts: HeatStackFacts
  readonly input: StackInput
  readonly estate: HeatInventory
  readonly warnings: readonly string[]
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

/** Heat also allows capitals and underscores. */
function kubernetesName(name: string): string {
  const labels = name.toLowerCase().slice(0, 240).split('.')
  return labels
    .map((label) => label.replaceAll(/[^a-z\d]/g, '-').replaceAll(/^-+|-+$/g, ''))
    .filter(Boolean)
    .join('.')
}

/** After a failed update, Heat holds objects that its API does not list. */
function requireAtRest({ name }: StackAddress, { stack_status: status }: HeatStackFacts): void {
  if (status.endsWith('_COMPLETE') || status === 'CHECK_FAILED') return
  const advice = status.endsWith('_IN_PROGRESS')
    ? 'wait until it is complete'
    : 'bring it to a complete state in Heat first'
  throw new UserError(`stack ${name} is ${status}; ${advice}`)
}

async function askFor(names: readonly string[]): Promise<Dict> {
  if (names.length === 0) return new Map()
  const lack = `Heat does not reveal the hidden ${names.length > 1 ? 'parameters' : 'parameter'} ${names.join(', ')}.`
  if (!process.stdin.isTTY || !process.stderr.isTTY) {
    const flags = names.map((name) => `--parameter-file ${name}=FILE`).join(' ')
    throw new UserError(
      `${lack} There is no terminal to ask; give what the stack was made with: ${flags}, or --parameter NAME=VALUE`,
    )
  }
  note(`${lack} Type what the stack was made with; it is not shown. A value of several lines needs --parameter-file.`)
  return askForSecrets(names)
}

async function readInput(heat: Heat, stack: StackAddress, given: Dict): Promise<StackInput> {
  const [written, environment, stored] = await Promise.all([
    heat.document(stack, 'template'),
    heat.document(stack, 'environment'),
    heat.document(stack, 'files'),
  ])
  const template = readable('template.yaml', written)
  const registry = readable('environment.yaml', new Map([['resource_registry', registryOf(environment)]]))
  const files = await fetchUnkept(template, placeFiles(stored, template, registry))
  const lacking = maskedNames(environment).some((name) => !given.has(name))
  const unmasked = lacking ? await heat.unmaskedEnvironment(stack) : undefined
  const told = new Map([...given, ...(await askFor(unknownNames(environment, unmasked, given)))])
  const { parameters, open, hidden } = divide(environment, unmasked, told, hiddenNames([template, ...files]))
  const environments = [
    ...(open.size > 0 ? [readable('environment.yaml', open)] : []),
    ...(hidden.size > 0 ? [{ ...readable('hidden.yaml', hidden), secret: true }] : []),
  ]
  return { template, environments, files, parameters }
}

function requireWhole({ name }: StackAddress, estate: HeatInventory, { obstacles }: AdoptionCheck): void {
  const refuse = (reasons: Iterable<readonly [string, string]>, advice = ''): never => {
    const lines = Object.entries(byPath(reasons)).map(([path, reason]) => `\n  ${path}: ${reason}`)
    throw new UserError(`stack ${name} cannot be imported:${lines.join('')}${advice}`)
  }
  if (estate.bound.size > 0) {
    refuse(estate.bound, '\nTake these out of the stack in Heat, then import it. docs/migrating.md says how.')
  }
  if (obstacles.size > 0) refuse(obstacles)
  const strays = estate.unaccounted()
  if (strays.length > 0) refuse(strays.map((path) => [path, "Heat holds it, but the stack's template leaves it out"]))
}

async function readStack(
  connection: Connection<Cloud>,
  nameOrId: string,
  { name: chosen, given }: { readonly name?: string; readonly given: Dict },
): Promise<Imported> {
  const heat = new Heat(connection.cloud)
  const stack = await heat.find(nameOrId)
  if (!stack) throw new UserError(`Heat has no stack "${nameOrId}" in project ${connection.identity.projectId}`)
  const facts = await heat.show(stack)
  requireAtRest(stack, facts)
  const name = chosen ?? kubernetesName(stack.name)
  const estate = await HeatInventory.of(heat, stack)
  const input = await readInput(heat, stack, given)
  const rehearsed = await checkAdoptionByDryRun(name, input, estate, connection)
  if (JSON.stringify(await heat.show(stack)) !== JSON.stringify(facts)) {
    throw new UserError(`stack ${stack.name} changed while it was being read; try again`)
  }
  requireWhole(stack, estate, rehearsed)
  const warnings = [
    ...(name === stack.name ? [] : [`the HeatStack is called ${name}, so OS::stack_name is no longer ${stack.name}`]),
    ...[...estate.met].flatMap(([path, type]) => caveatFor(path, type)),
    ...rehearsed.drift.map(describeDrift),
  ]
  return { name, facts, input, estate, warnings }
}

function policyOf({ timeout_mins: minutes, disable_rollback, stack_status }: HeatStackFacts): Partial<SpecInput> {
  return {
    ...(minutes && { timeout: `${minutes}m` }),
    ...(!disable_rollback && { rollbackOnFailure: true }),
    ...(stack_status === 'SUSPEND_COMPLETE' && { powerState: 'Suspended' }),
  }
}

function objectsFor({ name, facts, input, estate }: Imported, options: ImportOptions): object[] {
  const secret = `${name}-import`
  const hidden = input.environments.filter((file) => file.secret)
  const stringData = {
    [VALUES_KEY]: serialize(byPath(estate.adoptData), 'yaml'),
    ...Object.fromEntries(hidden.map(({ path, text }) => [path, text])),
  }
  const environments = input.environments.map(({ path, text, secret: isSecret }) =>
    isSecret ? { secretKeyRef: { name: secret, key: path } } : { path, inline: text },
  )
  const adopt = { valuesFrom: { secretKeyRef: { name: secret, key: VALUES_KEY } }, resources: byPath(estate.adopt) }
  const plain = heatStackFor(name, { ...input, environments: [] }, options)
  return [
    secretFor(secret, options.namespace, Object.entries(stringData)),
    amended(plain, options, { ...policyOf(facts), adopt, ...(environments.length > 0 && { environments }) }),
  ]
}

function nextSteps({ name, estate }: Imported): string {
  return [
    `the Secret ${name}-import is printed in clear text: keep it out of Git.`,
    'Apply both; once the HeatStack is Ready, make Heat let go without deleting:',
    ...estate.stacks.map((stack) => `  openstack stack abandon ${stack.id}`),
    'If Heat does not allow that, give every resource of the root template',
    '"deletion_policy: Retain", update the stack in Heat, and only then delete it.',
    'Until Heat has let go, deleting either stack deletes the resources of both.',
    `To back out: kubectl heat abandon ${name} --forget`,
  ].join('\n')
}

export async function importStack(nameOrId: string, options: ImportOptions): Promise<void> {
  const given = await givenParameters(options)
  const imported = await visitCloud(options, (cloud) => readStack(cloud, nameOrId, { name: options.name, given }))
  printObjects(objectsFor(imported, options), options.output)
  warn(imported.warnings)
  note(nextSteps(imported))
}
