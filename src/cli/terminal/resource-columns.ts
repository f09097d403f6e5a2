import type { ResourceRow } from '../../engine/model/stack-status.ts'
import { type Column, column, statusColumns } from './columns.ts'

/** `--filter name=server` finds that resource in every nested stack, as in Heat. */
export function resourceNameColumn<Row extends { readonly path?: string }>(stack?: string): Column<Row> {
  return column<Row>(
    ['resource_name', 'name', 'path', 'resource', 'logical_resource_id'],
    ({ path }) => path ?? stack,
    {
      matches: ({ path }, wanted) => path?.endsWith(`/${wanted}`) === true,
    },
  )
}

export function resourceColumns<Row extends Partial<ResourceRow>>(): Column<Row>[] {
  return [
    resourceNameColumn(),
    column(['physical_resource_id', 'physicalId', 'id'], ({ physicalId }) => physicalId),
    column(['resource_type', 'type'], ({ type }) => type),
    ...statusColumns<Row>('resource_status', ({ status }) => status),
  ]
}

export function reasonColumn<Row extends { readonly reason?: string }>(optional = false): Column<Row> {
  return column<Row>(['resource_status_reason', 'reason'], ({ reason }) => reason, { optional })
}
