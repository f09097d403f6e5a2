import type { Printed } from './terminal.ts'

type Edit = (data: Printed) => Printed

/** Applies `edit` to every object, the innermost first. */
function eachObject(edit: Edit): Edit {
  const visit: Edit = (data) => {
    if (Array.isArray(data)) return data.map(visit)
    if (data === null || typeof data !== 'object') return data
    return edit(Object.fromEntries(Object.entries(data).map(([key, value]) => [key, visit(value)])))
  }
  return visit
}

const keepKeys = (data: Printed, keeps: (key: string) => boolean) =>
  Object.fromEntries(Object.entries(data).filter(([key]) => keeps(key)))
const without = (...keys: string[]): Edit => eachObject((data) => keepKeys(data, (key) => !keys.includes(key)))
const under = (key: string, edit: Edit): Edit =>
  eachObject((data) => (key in data ? { ...data, [key]: edit(data[key]) } : data))
const lines = (edit: (all: string[]) => string[]): Edit => under('lines', edit)
const namesOnly: Edit = (data) => Object.keys(data ?? {})

/** Each answer of heatstack-api that is not Heat's: the commands that give it, why, and how to leave it out. */
export const DIFFERENCES: readonly (readonly [command: RegExp, why: string, leaveOut: Edit])[] = [
  [/./, 'There is no stack domain, and so no project in it.', without('stack_user_project_id')],
  [/build.info/, 'Each names its own release.', without('revision')],
  [/service.list/, 'Each lists its own processes.', (data) => namesOnly((data.rows ?? data)[0])],
  [/function.list|heat output-show .*--all/, 'The order is not fixed.', lines((all) => all.toSorted())],
  [
    /function.list|resource.type.(show|template)|resource-template/,
    'Descriptions are in our own words, and we do not say which release of Heat added a type.',
    without('description', 'Description', 'version'),
  ],
  [/resource.type.show/, 'The attribute `show` has no type.', under('show', () => null)],
  [
    /--template-type|heat resource-(type-)?template/,
    'A generated template has no constraints, and takes a list as JSON.',
    (data) => namesOnly(data.parameters ?? data.Parameters ?? {}),
  ],
  [
    /--wait/,
    'A nested stack has events only for what happens in it, and adopting an object is one event. `stack event list` compares the events of a create.',
    lines((all) => all.filter((line) => /\[\w+\]/.test(line))),
  ],
  [
    /--wait|failures list|stack show failed|deployment list/,
    'The cause of a failure is in our own words.',
    (data) => {
      const cause =
        /(?<=FAILED {2}Resource \w+ failed:|successfully)[ .].*|^(\w*Error|the deployment|Test resource|deploy_status_code).*/i
      const shorten = (text: string) => text.replace(cause, '')
      const reasons = under('status_reason', shorten)(under('stack_status_reason', shorten)(data))
      return lines((all) => all.map(shorten))(reasons)
    },
  ],
  [
    /failures list failed|--filter status=FAILED/,
    'A TestResource has its id before it fails.',
    (data) => lines((all) => all.filter((line) => !line.startsWith('physical')))(without('physical_resource_id')(data)),
  ],
  [
    /event.show|heat event /,
    "An event shows the resource's properties with their defaults.",
    without('resource_properties'),
  ],
  [
    /--dry-run|stack-preview/,
    'A preview reads no attributes, and no metadata from the template.',
    (data) => under('attributes', namesOnly)(without('metadata')(data)),
  ],
  [
    /update .*--show-nested/,
    'For nested resources Heat shows those of the new template, without their ids and statuses.',
    eachObject((data) =>
      'resource_name' in data ? keepKeys(data, (key) => /^resource_(name|type)$/.test(key)) : data,
    ),
  ],
  [
    /environment show [0-9a-f-]{36}|export/,
    "A nested stack shows the root's registry, and only Heat adds templates that are named by their paths.",
    without('resource_registry'),
  ],
  [/export|snapshot.show/, 'Heat leaves this list out if it is empty.', without('encrypted_param_names')],
  [
    /export/,
    "Each keeps its own data for a resource. A nested stack's entry has its resource's fields, and the root has the files and tags.",
    (data) => {
      const { child, ...others } = without('resource_data', 'metadata', 'files', 'tags')(data.resources)
      return { ...data, resources: { ...others, child: keepKeys(child, (key) => !/^(type|resource_id)$/.test(key)) } }
    },
  ],
  [
    /snapshot.show/,
    'A snapshot lists only the resources whose contents are saved, and not the ids of their backups.',
    under('data', (data) => {
      const { volume } = data.resources
      return { ...data, resources: volume && without('metadata', 'resource_data')(volume) }
    }),
  ],
  [
    /resource list changed/,
    'A resource whose mark is taken back has the status from before the mark.',
    under('resource_status', (status) => status.replace('CHECK_COMPLETE', 'CREATE_COMPLETE')),
  ],
  [/stack adopt/, 'An adoption does not count as an update.', without('updated_time')],
  [/resource list taken/, 'An adopted nested stack keeps its name.', without('stack_name')],
  [
    /deployment.(create|show|list)/,
    'Heat prints "None" for a reason that was not given.',
    under('status_reason', (reason) => (reason === 'None' ? '' : reason)),
  ],
  [
    /deployment metadata show [0-9a-f-]{36}/,
    'An agent reports to a URL, where with HEAT_SIGNAL Heat gives it a login.',
    under('inputs', (inputs) =>
      without('description')(
        inputs.filter(
          ({ name }: Printed) => !/^deploy_(signal_(id|verb)|project|password|region|auth|user)/.test(name),
        ),
      ),
    ),
  ],
  [
    /config show/,
    'Heat gives the inputs and outputs of a stack an empty description.',
    eachObject((data) => keepKeys(data, (key) => key !== 'description' || data[key] !== '')),
  ],
]
