import type { Cluster } from '../../client/cluster/cluster.ts'
import { readAttributes } from '../../client/inspect/attributes.ts'
import { dependencyGraph } from '../../client/inspect/dependency-graph.ts'
import { driftOf } from '../../client/inspect/drift.ts'
import { resourceAt } from '../../client/paths.ts'
import { maskedRecord } from '../../client/text/masked.ts'
import { isWithin } from '../../engine/model/path.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { ViewOptions } from '../options/view-options.ts'
import { column, keyColumns, printOne } from '../terminal/columns.ts'
import { driftSection, fieldLines, section } from '../terminal/sections.ts'
import { note } from '../terminal/style.ts'
import { isoTime } from '../terminal/time.ts'
import { detailsIn } from './connect.ts'

export interface ShowResourceOptions extends ViewOptions {
  readonly withAttr?: readonly string[]
}

type Shown = Readonly<Record<string, unknown>>

/** The `openstack` client's fields, each with the name that `-o json` gives it. */
const RENAMED: readonly (readonly [string, string, ...string[]])[] = [
  ['attributes', 'attributes'],
  ['creation_time', 'created'],
  ['physical_resource_id', 'physicalId', 'id'],
  ['required_by', 'requiredBy'],
  ['resource_name', 'path', 'name', 'logical_resource_id'],
  ['resource_status', 'status'],
  ['resource_status_reason', 'reason'],
  ['resource_type', 'type'],
  ['updated_time', 'updated'],
]

export async function showResource(
  cluster: Cluster,
  stack: string,
  path: string,
  options: ShowResourceOptions,
): Promise<void> {
  const details = await detailsIn(cluster, stack)
  const row = resourceAt(details.resources, path)
  const stored = details.state?.resource(path)
  const graph = dependencyGraph(details)
  const requires = stored && (graph.find((node) => node.path === path)?.requires ?? [])
  const requiredBy = stored && graph.filter((node) => node.requires.includes(path)).map((node) => node.path)
  const named = await details.state?.namedProperties(path, catalogue)
  const [properties, ids] = named ? [maskedRecord(named.properties), maskedRecord(named.ids)] : []
  const needsAttributes =
    stored && row.physicalId && (options.column?.some((name) => /^attributes$/i.test(name)) ?? true)
  const attributes = needsAttributes
    ? await readAttributes({ cluster, details, path, more: options.withAttr ?? [] })
    : undefined
  for (const message of attributes?.notes ?? []) note(message)
  const drift = driftOf(details).filter((each) => isWithin(each.path, path))
  const summary = {
    ...row,
    created: isoTime(stored?.createdAt),
    updated: isoTime(stored?.updatedAt),
    ownership: stored?.ownership,
    deletionPolicy: stored?.deletionPolicy,
  }
  const data: Shown = { ...summary, requires, requiredBy, properties, ids, attributes: attributes?.values, drift }
  const columns = [
    ...RENAMED.map((names) => column(names, (shown: Shown) => shown[names[1]])),
    ...keyColumns<Shown>(['ownership', 'deletionPolicy', 'requires', 'properties', 'ids', 'drift']),
  ]
  const links = { requires: requires?.join(', ') || undefined, requiredBy: requiredBy?.join(', ') || undefined }
  printOne(options, data, columns, (width) => [
    ...fieldLines({ ...summary, ...links }, width),
    ...driftSection(drift, width),
    ...section('Properties', properties, width),
    ...section('Ids of the names in them', ids, width),
    ...section('Attributes', attributes?.values, width),
  ])
}
