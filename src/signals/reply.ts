import { dumps } from '../hot/value/json.ts'
import type { Value } from '../hot/value/value.ts'

export interface Reply {
  readonly status: number
  readonly type: string
  readonly text: string
}

export function jsonReply(status: number, value: Value): Reply {
  return { status, type: 'application/json', text: `${dumps(value)}\n` }
}

/** os-collect-config's `cfn` collector asks in CloudFormation's terms; its `request` collector takes plain JSON. */
export function metadataReply(metadata: Value, query: URLSearchParams): Reply {
  if (query.get('Action') !== 'DescribeStackResource') return jsonReply(200, metadata)
  // In JSON these characters occur only within strings, where an escape stands for them.
  const json = dumps(metadata).replaceAll(/[<>&]/g, (mark) => `\\u00${mark.charCodeAt(0).toString(16)}`)
  const elements = ['Metadata', 'StackResourceDetail', 'DescribeStackResourceResult', 'DescribeStackResourceResponse']
  return { status: 200, type: 'application/xml', text: elements.reduce((xml, tag) => `<${tag}>${xml}</${tag}>`, json) }
}
