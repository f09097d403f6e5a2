import { Failure } from '../../../engine/model/failure.ts'
import type { ResourceData } from '../../../engine/resource/context.ts'
import { listOf, type Properties, record, string } from '../../../engine/resource/schema.ts'
import { sizeOf } from '../../../hot/value/size.ts'
import { derive, reveal, type Term } from '../../../hot/value/value.ts'
import { localType } from '../../common/define.ts'
import { formatMultipart, parseMultipart, type MimePart } from '../../common/mime.ts'
import { group, storedConfig } from './software-config.ts'

const LONGEST_BYTES = 16 * 1024 * 1024

const properties = {
  group,
  parts: listOf(
    'The parts, in order.',
    record('One part.', {
      config: string('Its text, or the id of a config in this stack.').required(),
      filename: string('The name of its file.'),
      type: string('`multipart` adds each part of another message.').default('text').oneOf('text', 'multipart'),
      subtype: string('Its MIME type after `text/`, such as `x-shellscript`.'),
    }),
  ).default([]),
}

function contentOf(resource: ResourceData<typeof properties>, config: string): Term {
  const content = resource.peer(config)?.data.get('config')
  return content === undefined ? config : content
}

function render(resource: ResourceData<typeof properties>): Term {
  const { parts } = resource.properties
  const contents = parts.map(({ config }) => contentOf(resource, config))
  // A part may be just the id of a config, so no limit on the properties bounds the message.
  if (sizeOf(contents) > LONGEST_BYTES) {
    throw new Failure('Template', `the parts together are past the limit of ${LONGEST_BYTES} bytes`, {
      property: 'parts',
    })
  }
  const flatten = ({ type, subtype, filename }: (typeof parts)[number], index: number): MimePart[] => {
    const content = reveal(contents[index] ?? null)
    if (typeof content !== 'string') {
      throw new Failure('Template', `parts[${index}] names a config that holds no text`, { property: 'parts' })
    }
    return type === 'multipart' ? parseMultipart(content) : [{ content, subtype, filename }]
  }
  return derive([resource.terms.get('parts') ?? null, contents], () => formatMultipart(parts.flatMap(flatten)))
}

export const multipartMime = localType({
  name: 'OS::Heat::MultipartMime',
  summary: 'Several configs joined into one MIME message for cloud-init.',
  properties,
  ...storedConfig,
  validate: ({ parts }: Partial<Properties<typeof properties>>) =>
    parts?.some(({ filename = '', subtype = '' }) => /[\r\n]/.test(filename + subtype))
      ? [{ property: 'parts', message: 'a filename or subtype must be on one line' }]
      : [],
  compute: (resource) => ({ config: render(resource) }),
})
