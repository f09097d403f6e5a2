import type { SourceFile } from '../../hot/core/definition.ts'
import type { Cluster } from '../cluster/cluster.ts'
import { UserError } from '../user-error.ts'
import type { StackDetails } from './stack-details.ts'

/**
 * The root template, or the file at `path`, from the last revision that completed or else from the spec. Throws
 * UserError if there is no such file, or if it comes from a Secret.
 */
export async function readStackFile(cluster: Cluster, details: StackDetails, path?: string): Promise<SourceFile> {
  const { template, files } =
    details.state?.input() ?? (await (await import('../cluster/sources.ts')).readFiles(cluster, details.spec))
  const all = [template, ...files]
  const file = path === undefined ? template : all.find((each) => each.path === path)
  if (!file) {
    const paths = all.map((each) => each.path).join(', ')
    throw new UserError(`${details.metadata.name} has no file "${path}". It has: ${paths}`)
  }
  if (file.secret) throw new UserError(`${file.path} comes from a Secret, so it is not shown`)
  return file
}
