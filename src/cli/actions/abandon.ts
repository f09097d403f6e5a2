import { writeFile } from 'node:fs/promises'
import { nameStem } from '../../api/names.ts'
import type { Cluster } from '../../client/cluster/cluster.ts'
import { managingTool } from '../../client/cluster/managing-tool.ts'
import { type AbandonOptions, abandonStack, readAdoptData } from '../../client/delete/abandon.ts'
import type { AdoptData } from '../../client/delete/adopt-data.ts'
import { type DeletionCandidate, findCandidate } from '../../client/delete/candidate.ts'
import { sortedByPath } from '../../client/paths.ts'
import { secretFor } from '../../client/spec/secret-manifest.ts'
import { type Format, serialize } from '../../client/text/serialize.ts'
import { UserError } from '../../client/user-error.ts'
import type { ChangeOptions, ReadOptions } from '../options/options.ts'
import { confirm } from '../terminal/confirm.ts'
import { note } from '../terminal/style.ts'
import { waitWithProgress } from './wait.ts'

const VALUES_KEY = 'values.yaml'

export interface AbandonFlags extends ChangeOptions, ReadOptions, AbandonOptions {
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

async function print(name: string, data: AdoptData, { output = 'yaml', outputFile }: AbandonFlags): Promise<void> {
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

function adoptDataWithNote(candidate: DeletionCandidate, options: AbandonFlags): AdoptData {
  const data = readAdoptData(candidate, options)
  if (candidate.kind === 'live' && candidate.details.whyNoState) note(candidate.details.whyNoState)
  return data
}

export async function runAbandon(cluster: Cluster, name: string, options: AbandonFlags): Promise<void> {
  const { forget = false } = options
  if (options.cloudSecret !== undefined && !forget) throw new UserError('--cloud-secret is for --forget')
  const candidate = await findCandidate(cluster, name, options)
  const before = adoptDataWithNote(candidate, options)
  if (candidate.kind === 'abandoned' && !forget && !candidate.placeholder) {
    note(`${name} is abandoned already`)
    return print(name, before, options)
  }
  const question = forget
    ? `Forget ${name}? Its resources stay and lose their markers. Its state is destroyed, so keep what is printed.`
    : `Abandon ${name}? Its resources and its state stay, and a new HeatStack of this name takes them back.`
  const tool = candidate.kind === 'live' ? managingTool(candidate.details) : undefined
  if (tool?.tracks) note(`${tool.name} manages ${name}, and may create it again unless a commit removes its manifest`)
  await confirm(cluster, options, question)
  // The stack may have changed while the user was being asked.
  const data = options.yes ? before : adoptDataWithNote(await findCandidate(cluster, name, options), options)
  await print(name, data, options)
  const stack = await abandonStack(cluster, candidate, options)
  const gone = forget ? 'unless-it-fails' : 'whatever-happens'
  if (options.wait) await waitWithProgress(cluster, stack, { gone }, { quiet: true })
}
