import { type Command, Option } from 'commander'
import { UserError } from '../../../client/user-error.ts'
import type { ManifestOptions } from '../../../client/spec/manifest.ts'
import { type InputOptions, objectName, withInputOptions } from '../../options/options.ts'
import type { Format } from '../../../client/text/serialize.ts'
import { note } from '../../terminal/style.ts'

type Options = InputOptions & ManifestOptions & { readonly output: Format }

/** Client-side apply keeps a copy of the object in an annotation, and annotations are limited to this. */
const CLIENT_SIDE_APPLY_BYTES = 256 * 1024
/** etcd's default limit on a request. */
const OBJECT_BYTES = 1.5 * 1024 * 1024

export function declare(command: Command): void {
  command
    .description(
      'Print a HeatStack that holds a template and every file that it needs, and a Secret for hidden values.',
    )
    .argument('<name>', 'the name of the HeatStack', objectName)
  withInputOptions(command)
    .option('--cloud-secret <name>', 'the Secret with clouds.yaml or OS_* variables', objectName)
    .option('--cloud <name>', 'the entry in clouds.yaml, if it has several')
    .addOption(new Option('-o, --output <format>', 'the output format').choices(['yaml', 'json']).default('yaml'))
    .action(manifest)
}

async function manifest(name: string, options: Options): Promise<void> {
  if (options.cloud !== undefined && options.cloudSecret === undefined) {
    throw new UserError('--cloud names an entry of the clouds.yaml in a Secret; name that Secret with --cloud-secret')
  }
  const [{ loadLocalInput }, { manifestFor }, { printObjects }] = await Promise.all([
    import('../../files/load.ts'),
    import('../../../client/spec/hidden-manifest.ts'),
    import('../../terminal/present.ts'),
  ])
  const { heatStack, secret } = manifestFor(name, await loadLocalInput(options, 'portable'), options)
  warnOfSize(Buffer.byteLength(JSON.stringify(heatStack)))
  printObjects(secret ? [secret, heatStack] : [heatStack], options.output)
  if (secret) note(`the Secret ${secret.metadata.name} has the hidden values in clear text: keep it out of Git`)
}

function warnOfSize(bytes: number): void {
  if (bytes <= CLIENT_SIDE_APPLY_BYTES) return
  const advice =
    bytes > OBJECT_BYTES
      ? 'more than Kubernetes stores in one object; move large files to ConfigMaps (spec.filesFrom) or URLs'
      : 'too large for a client-side apply; use `kubectl apply --server-side`'
  note(`this HeatStack has ${Math.ceil(bytes / 1024)} KiB, ${advice}`, 'warning')
}
