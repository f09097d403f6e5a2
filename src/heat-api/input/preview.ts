import type { PlannedResource, PlannedStack, StackGraph } from '../../engine/index.ts'
import { nameOf, parentPath } from '../../engine/model/path.ts'
import { catalogue } from '../../resources/catalogue.ts'
import type { Caller } from '../identity/caller.ts'
import { exact, timeOf } from '../protocol/json.ts'
import type { StackIdentity } from '../protocol/links.ts'
import { parameterTexts } from '../protocol/parameters.ts'
import { type Row, splitStatus } from '../protocol/query.ts'
import { NO_DESCRIPTION } from '../reading/show.ts'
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

const nullFor = (names: Iterable<string>): Row => Object.fromEntries([...names].map((name) => [name, null]))

function identityOf({ name, id, projectId }: StackIdentity, path = ''): Row {
  return { stack_name: name, stack_id: id, tenant: projectId, path }
}

/** A resource that does not exist yet. A preview reads no attribute. */
function previewRow(stack: StackIdentity, resource: Previewed): Row {
  const { path, type, builtinType, description = '', requiredBy = [], properties = new Map(), nested } = resource
  const [name, around] = [nameOf(path), parentPath(path)]
  const schema = catalogue.types.get(builtinType)
  return {
    resource_name: name,
    resource_type: type,
    resource_action: 'INIT',
    resource_status: 'COMPLETE',
    resource_status_reason: '',
    physical_resource_id: '',
    description,
    creation_time: null,
    updated_time: null,
    stack_name: stack.name,
    stack_identity: identityOf(stack),
    resource_identity: identityOf(stack, `/resources/${name}`),
    properties: exact(
      new Map([...Object.keys(schema?.properties ?? {}).map((key) => [key, null] as const), ...properties]),
    ),
    attributes: nullFor([...Object.keys(schema?.attributes ?? {}), ...(nested?.outputs.keys() ?? [])]),
    metadata: {},
    required_by: requiredBy,
    parent_resource: around === '' ? undefined : nameOf(around),
  }
}

/** Heat leaves properties out of the preview of an update. */
function changeRow(view: StackView, resource: Previewed): Row {
  const { path } = resource
  const row = { ...previewRow(view.identityAt(parentPath(path)), resource), properties: undefined }
  const record = view.opened.records.get(path)
  if (!record) return row
  const { status, reason } = view.statusOf(record)
  const { action, progress } = splitStatus(status)
  return {
    ...row,
    resource_action: action,
    resource_status: progress,
    resource_status_reason: reason,
    physical_resource_id: record.physicalId ?? '',
    creation_time: timeOf(record.createdAt),
    updated_time: timeOf(record.updatedAt ?? record.createdAt),
    metadata: exact(view.opened.stored.metadata(path) ?? new Map()),
    nested_stack_id: record.kind === 'composite' ? identityOf(view.identityAt(path)) : undefined,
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

export async function previewCreate(submission: Submission, base: string, caller: Caller): Promise<Row> {
  const {
    name,
    description,
    tags = [],
    timeout_mins: timeoutMinutes,
    disable_rollback: disableRollback = true,
  } = await submission.prepare()
  const { stack: planned } = await submission.plan()
  const stack = {
    projectId: caller.projectId,
    owner: caller.userName,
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
  const outputs = [...planned.outputs].map(([key, text = NO_DESCRIPTION]) => ({
    output_key: key,
    description: text,
    output_value: null,
  }))
  return {
    ...details,
    stack_status: undefined,
    stack_status_reason: undefined,
    outputs,
    resources: nestedRows(stack, planned),
  }
}

/** At every depth. */
function declaredMembers(graph: StackGraph | undefined, path: string): Previewed[] {
  const members = graph?.outline(path)?.members ?? []
  return members.flatMap((member) => [member, ...(member.isNested ? declaredMembers(graph, member.path) : [])])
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
  const declared = declaredMembers(await view.opened.graph(), '')
  const current = new Map(declared.map((member) => [member.path, member]))
  const add = (list: string, resource: Previewed): void => {
    // Heat describes a resource that exists as it is before the update.
    const shown = records.has(resource.path) ? { ...resource, ...current.get(resource.path) } : resource
    if (showsNested || parentPath(resource.path) === '') lists[list]?.push(changeRow(view, shown))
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
