import type { PlannedResource, PlannedStack } from '../../engine/index.ts'
import { nameOf, parentPath } from '../../engine/model/path.ts'
import { catalogue } from '../../resources/catalogue.ts'
import { exact } from '../protocol/json.ts'
import type { StackIdentity } from '../protocol/links.ts'
import { parameterTexts } from '../protocol/parameters.ts'
import { type Row, splitStatus } from '../protocol/query.ts'
import type { StackView } from '../reading/stack-view.ts'
import { stackDetails } from '../stacks/stack-row.ts'
import type { Submission } from './prepare.ts'

/** What Heat gives for the id of a stack that does not exist. */
const NO_ID = 'None'
const LISTS = new Map([
  ['Create', 'added'],
  ['Adopt', 'added'],
  ['Update', 'updated'],
  ['Rebuild', 'updated'],
  ['Replace', 'replaced'],
])

type Previewed = Pick<PlannedResource, 'path' | 'type' | 'builtinType'> & Partial<PlannedResource>

function previewRow(
  stack: StackIdentity,
  resource: Previewed,
  now?: { readonly status: string; readonly physicalId?: string },
): Row {
  const { path, type, builtinType, description = '', requiredBy = [], properties = new Map() } = resource
  const [name, around] = [nameOf(path), parentPath(path)]
  const identity = { stack_name: stack.name, stack_id: stack.id, tenant: stack.projectId }
  const { action, progress } = splitStatus(now?.status ?? 'INIT_COMPLETE')
  return {
    resource_name: name,
    resource_type: type,
    resource_action: action,
    resource_status: progress,
    resource_status_reason: '',
    physical_resource_id: now?.physicalId ?? '',
    description,
    creation_time: null,
    updated_time: null,
    stack_name: stack.name,
    stack_identity: { ...identity, path: '' },
    resource_identity: { ...identity, path: `/resources/${name}` },
    properties: exact(properties),
    attributes: Object.fromEntries(
      Object.keys(catalogue.types.get(builtinType)?.attributes ?? {}).map((key) => [key, null]),
    ),
    metadata: {},
    required_by: requiredBy,
    parent_resource: around === '' ? undefined : nameOf(around),
  }
}

/** A nested stack is the list of its resources. */
function nestedRows(stack: StackIdentity, { members }: PlannedStack): unknown[] {
  return members.map((member) =>
    member.nested
      ? nestedRows({ ...stack, name: `${stack.name}-${nameOf(member.path)}` }, member.nested)
      : previewRow(stack, member),
  )
}

export async function previewCreate(submission: Submission, base: string, projectId: string): Promise<Row> {
  const {
    name,
    description,
    tags = [],
    timeout_mins: timeoutMinutes,
    disable_rollback: disableRollback = true,
  } = await submission.prepare()
  const { stack: planned } = await submission.plan()
  const stack = {
    projectId,
    name,
    id: NO_ID,
    description,
    tags,
    timeoutMinutes,
    disableRollback,
    createdAt: Date.now(),
    status: '',
    reason: '',
  }
  const details = stackDetails(
    base,
    stack,
    parameterTexts(planned.parameters, (each) => planned.jsonParameters.has(each)),
  )
  return { ...details, stack_status: undefined, stack_status_reason: undefined, resources: nestedRows(stack, planned) }
}

export async function previewUpdate(submission: Submission, view: StackView): Promise<Row> {
  await submission.prepare()
  const { stack: planned, changes } = await submission.plan()
  const { records } = view.opened
  const showsNested = view.query.flag('show_nested')
  const actions = new Map(
    changes.flatMap(({ change: { path, action } }) => (action === 'Delete' ? [] : [[path, action] as const])),
  )
  const lists: Record<string, Row[]> = { added: [], deleted: [], replaced: [], unchanged: [], updated: [] }
  const add = (list: string, resource: Previewed): void => {
    const around = parentPath(resource.path)
    if (showsNested || around === '')
      lists[list]?.push(previewRow(view.identityAt(around), resource, records.get(resource.path)))
  }
  const wanted = new Set<string>()
  const visit = ({ members }: PlannedStack): void => {
    for (const member of members) {
      const old = records.get(member.path)
      wanted.add(member.path)
      if (!old) add('added', member)
      else if (old.builtinType !== member.builtinType) add('replaced', member)
      // Heat updates every nested stack.
      else add(member.nested ? 'updated' : (LISTS.get(actions.get(member.path) ?? '') ?? 'unchanged'), member)
      if (member.nested) visit(member.nested)
    }
  }
  visit(planned)
  for (const record of records.values()) if (!wanted.has(record.path)) add('deleted', record)
  return lists
}
