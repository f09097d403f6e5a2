import { writeFile } from 'node:fs/promises'
import { nameStem } from '../../api/names.ts'
import { UserError } from '../../client/user-error.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import { waitUntilSettled } from '../../client/cluster/wait.ts'
import { confirm } from '../terminal/confirm.ts'
import { secretFor } from '../../client/spec/secret-manifest.ts'
import { sortedByPath } from '../migration/manifest.ts'
import type { ChangeOptions, CloudOptions, ReadOptions } from '../options/options.ts'
import { type Format, serialize } from '../../client/text/serialize.ts'
import { note } from '../terminal/style.ts'
import { type AdoptData, adoptDataInStatus, adoptDataOf } from '../../client/delete/adopt-data.ts'
import {
  claimAbandoned,
  deleteHeatStack,
  findCandidate,
  type DeletionCandidate,
} from '../../client/delete/candidate.ts'

const VALUES_KEY = 'values.yaml'

export interface AbandonOptions extends ChangeOptions, ReadOptions, CloudOptions {
  readonly forget?: boolean
  readonly outputFile?: string
}

/** In JSON the Secret is the one item of a List that also has `adopt`, so that the text is a single value. */
function render(name: string, { ids, values }: AdoptData, format: Format): string {
  const resources = sortedByPath(ids)
  if (values.size === 0) return serialize({ adopt: { resources } }, format)
  const secret = secretFor(`${nameStem(name)}-adopt`, undefined, [
    [VALUES_KEY, serialize(sortedByPath(values), 'yaml')],
  ])
  const adopt = { valuesFrom: { secretKeyRef: { name: secret.metadata.name, key: VALUES_KEY } }, resources }
  if (format === 'json') return serialize({ apiVersion: 'v1', kind: 'List', items: [secret], adopt }, format)
  return `${serialize(secret, format)}---\n${serialize({ adopt }, format)}`
}

async function print(name: string, data: AdoptData, { output = 'yaml', outputFile }: AbandonOptions): Promise<void> {
  const text = render(name, data, output)
  if (outputFile === undefined) await new Promise((resolve) => process.stdout.write(text, resolve))
  else {
    await writeFile(outputFile, text, { mode: 0o600 }).catch((error: Error) => {
      throw new UserError(`nothing was abandoned: ${error.message}`)
    })
  }
  if (data.values.size > 0) note('the Secret has the generated values in clear text: keep it out of Git')
  if (data.others.length > 0) note(`these stay in the cloud too, and cannot be adopted: ${data.others.join(', ')}`)
}

function readAdoptData(target: DeletionCandidate, forget: boolean): AdoptData {
  if (target.kind === 'abandoned') return adoptDataOf(target.state)
  const { details, state } = target
  const running = state?.record.operation?.kind ?? 'delete'
  if (forget && running !== 'delete') {
    throw new UserError(`${target.name} is in the middle of an operation, so its ids may change; wait, or cancel it`)
  }
  if (forget && details.whyNoState)
    throw new UserError(`nothing was forgotten, because the state cannot be read. ${details.whyNoState}`)
  const data = state ? adoptDataOf(state) : adoptDataInStatus(details)
  if (details.whyNoState) note(details.whyNoState)
  return data
}

export async function abandonStack(cluster: Cluster, name: string, options: AbandonOptions): Promise<void> {
  const { forget = false } = options
  if (options.cloudSecret !== undefined && !forget) throw new UserError('--cloud-secret is for --forget')
  const target = await findCandidate(cluster, name, options)
  const before = readAdoptData(target, forget)
  const abandoned = target.kind === 'abandoned'
  if (abandoned && !forget && !target.placeholder) {
    note(`${name} is abandoned already`)
    return print(name, before, options)
  }
  const question = forget
    ? `Forget ${name}? Its resources stay and lose their markers. Its state is destroyed, so keep what is printed.`
    : `Abandon ${name}? Its resources and its state stay, and a new HeatStack of this name takes them back.`
  await confirm(cluster, options, question)
  // The stack may have changed while the question stood.
  await print(name, options.yes ? before : readAdoptData(await findCandidate(cluster, name, options), forget), options)
  const stack = abandoned ? await claimAbandoned(cluster, target, options) : target.details
  await deleteHeatStack(cluster, stack, { deletionPolicy: 'Abandon', forget, unpause: forget || abandoned })
  if (options.wait)
    await waitUntilSettled(cluster, stack, { gone: forget ? 'unless-it-fails' : 'whatever-happens', quiet: true })
}
