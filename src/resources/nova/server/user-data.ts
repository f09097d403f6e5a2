import { createHash } from 'node:crypto'
import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceData } from '../../../engine/resource/context.ts'
import { dumps } from '../../../hot/value/json.ts'
import { truthy } from '../../../hot/value/python.ts'
import { reveal } from '../../../hot/value/value.ts'
import { parseMultipart } from '../../common/mime.ts'
import { withIgnitionFiles } from './ignition.ts'
import { bootMetadata } from './agent.ts'
import type { ServerSchema } from './schema.ts'

/** Nova's limit, after Base64. */
const LONGEST = 65_535

const CLOUD_CONFIG = `#cloud-config
output: {all: '| tee -a /var/log/cloud-init-output.log'}
`

const BOOT_HOOK = `#!/bin/sh
# Scripts written for CloudFormation call the cfn tools under /opt/aws/bin.
if command -v cfn-create-aws-symlinks >/dev/null; then cfn-create-aws-symlinks; fi
exit 0
`

const PART_HANDLER = `#part-handler
import io
import os

FOLDERS = ("/var/lib/heat-cfntools", "/var/lib/cloud/data")


def list_types():
    return ["text/x-cfninitdata"]


def handle_part(data, content_type, filename, payload):
    if content_type not in list_types():
        return
    if not isinstance(payload, bytes):
        payload = payload.encode("utf-8")
    for folder in FOLDERS:
        if not os.path.isdir(folder):
            os.makedirs(folder, 0o700)
        with io.open(os.path.join(folder, filename), "wb") as target:
            target.write(payload)
`

const RUNNER = `#!/bin/sh
folder=/var/lib/heat-cfntools
log=/var/log/heat-provision.log
(umask 077 && : >>"$log")
chmod 700 "$folder/cfn-userdata"
exec 4>&1
status=$({ {
  echo "Provisioning started at $(date)"
  if [ "$(head -c 2 "$folder/cfn-userdata")" = '#!' ]; then
    "$folder/cfn-userdata" 3>&- 4>&-
    echo $? >&3
  else
    echo "The user data is empty or does not start with #!, so it was not run"
    echo 0 >&3
  fi
  echo "Provisioning ended at $(date)"
} 2>&1 | tee -a "$log" >&4; } 3>&1)
[ "$status" = 0 ] || exit "$status"
touch "$folder/provision-finished"
`

interface UserDataPart {
  readonly filename: string
  readonly subtype: string
  readonly content: string
}

function renderPart({ filename, subtype, content }: UserDataPart): string {
  const ascii = Buffer.byteLength(content) === content.length
  return [
    `Content-Type: text/${subtype}; charset="${ascii ? 'us-ascii' : 'utf-8'}"`,
    `Content-Transfer-Encoding: ${ascii ? '7bit' : 'base64'}`,
    `Content-Disposition: attachment; filename="${filename}"`,
    '',
    ascii ? content : Buffer.from(content).toString('base64').replace(/.{76}/g, '$&\n'),
  ].join('\n')
}

/** A string is a whole MIME message, which becomes a part as it is. */
function multipart(parts: readonly (UserDataPart | string)[]): string {
  const rendered = parts.map((part) => (typeof part === 'string' ? part : renderPart(part)))
  // No text contains its own digest.
  const boundary = createHash('sha256').update(rendered.join('')).digest('hex').slice(0, 32)
  const body = rendered.map((part) => `--${boundary}\n${part}\n`).join('')
  return `Content-Type: multipart/mixed; boundary="${boundary}"\nMIME-Version: 1.0\n\n${body}--${boundary}--\n`
}

const PREAMBLE: readonly UserDataPart[] = [
  { filename: 'cloud-config', subtype: 'cloud-config', content: CLOUD_CONFIG },
  { filename: 'boothook.sh', subtype: 'cloud-boothook', content: BOOT_HOOK },
  { filename: 'part-handler.py', subtype: 'part-handler', content: PART_HANDLER },
]

/** cloud-init runs the user's text itself, and os-collect-config learns from cfn-init-data where to poll. */
function softwareConfigUserData(text: string, metadataJson: string): string {
  const own = parseMultipart(text).length > 0 ? text : { filename: 'userdata', subtype: 'plain', content: text }
  const metadata = { filename: 'cfn-init-data', subtype: 'x-cfninitdata', content: metadataJson }
  return withIgnitionFiles(text, metadataJson) ?? multipart([...PREAMBLE, ...(text ? [own] : []), metadata])
}

/** The script and the resource's metadata land where cfn-init and cfn-signal look for them; then the script runs. */
export function cfnToolsUserData(script: string, metadataJson: string | undefined): string {
  return multipart([
    ...PREAMBLE,
    { filename: 'cfn-userdata', subtype: 'x-cfninitdata', content: script },
    { filename: 'run-userdata.sh', subtype: 'x-shellscript', content: RUNNER },
    ...(metadataJson ? [{ filename: 'cfn-init-data', subtype: 'x-cfninitdata', content: metadataJson }] : []),
  ])
}

function userDataText(server: ResourceData<ServerSchema>): string {
  const { user_data: given, user_data_format: format } = server.properties
  const config = reveal(server.peer(given)?.data.get('config') ?? null)
  const text = typeof config === 'string' ? config : given
  if (format === 'RAW') return text
  if (format === 'SOFTWARE_CONFIG') return softwareConfigUserData(text, dumps(bootMetadata(server)))
  const metadata = reveal(server.metadata)
  return cfnToolsUserData(text, truthy(metadata) ? dumps(metadata) : undefined)
}

/** As Nova takes it; undefined if there is none. The length is checked here because Nova's refusal quotes the data. */
export function encodedUserData(server: ResourceData<ServerSchema>): string | undefined {
  const encoded = Buffer.from(userDataText(server)).toString('base64')
  if (encoded.length <= LONGEST) return encoded || undefined
  throw new Failure('Template', `user_data is ${encoded.length} bytes once encoded, and Nova takes ${LONGEST}`, {
    property: 'user_data',
    hint: 'Have the guest download the large parts.',
  })
}
