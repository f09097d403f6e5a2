import { Failure } from '../../engine/model/failure.ts'
import type { ResourceContext } from '../../engine/resource/context.ts'
import { boolean, number, record, string } from '../../engine/resource/schema.ts'
import type { Cloud, Service } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'

const SECOND = 1000
const LONGEST_SLEEP = 3600 * SECOND
const CLIENTS = new Map<string, Service>([
  ['nova', 'compute'],
  ['neutron', 'network'],
  ['cinder', 'volume'],
  ['glance', 'image'],
  ['keystone', 'identity'],
])

const properties = {
  value: string('What the `output` attribute gives.').default('test_string').updatable(),
  update_replace: boolean('Whether a new `value` replaces the resource.').default(false).updatable(),
  update_replace_value: string('Any change to it replaces the resource.'),
  fail: boolean('Whether creating and updating fail.').default(false).updatable(),
  wait_secs: number('How long creating, deleting and changing `value` take; -1 is for ever.').default(0).updatable(),
  action_wait_secs: record('Overrides `wait_secs` for single actions.', {
    create: number('Seconds to create.').updatable(),
    update: number('Seconds to change `value`.').updatable(),
    delete: number('Seconds to delete.').updatable(),
  }).updatable(),
  attr_wait_secs: number('How long reading an attribute takes.').default(0).updatable(),
  constraint_prop_secs: number('A further delay before creating or updating.')
    .default(0)
    .custom('test_constr')
    .updatable(),
  client_name: string('A service to put load on while waiting, such as `nova`.').default('').updatable(),
  entity_name: string('The collection to ask each second for the id in `value`, such as `servers`.')
    .default('')
    .updatable(),
}
type TestResourceContext = ResourceContext<Cloud, typeof properties>

async function delay({ clock, signal }: TestResourceContext, seconds: number): Promise<void> {
  if (seconds > 0) await clock.sleep(seconds * SECOND, signal)
}

/** The request exists only as load, so its outcome means nothing, as in Heat. */
async function loadService(context: TestResourceContext, service: Service): Promise<void> {
  const { entity_name: collection, value } = context.properties
  try {
    await context.cloud.api(service, context).find([collection, value || context.id])
  } catch {
    context.signal.throwIfAborted()
  }
}

async function work(context: TestResourceContext, action: 'create' | 'update' | 'delete'): Promise<void> {
  const { clock, signal, properties: settings } = context
  const seconds = settings.action_wait_secs?.[action] ?? settings.wait_secs
  const end = seconds < 0 ? Infinity : clock.now() + seconds * SECOND
  const service = settings.entity_name ? CLIENTS.get(settings.client_name) : undefined
  if (seconds !== 0) context.waitingFor('its wait_secs to pass')
  while (clock.now() < end) {
    if (service) await loadService(context, service)
    await clock.sleep(Math.max(0, Math.min(end - clock.now(), service ? SECOND : LONGEST_SLEEP)), signal)
  }
}

function failIfAsked(context: TestResourceContext): void {
  if (context.properties.fail) throw new Failure('Rejected', 'Test resource failed, as asked', { property: 'fail' })
}

export const testResource = objectType({
  name: 'OS::Heat::TestResource',
  summary: 'Waits, fails or is replaced on demand, to try out templates and the operator.',
  cloudless: true,
  properties,
  attributes: { output: 'The `value` property.' },
  classify: ({ after, changed }) =>
    changed.has('value') && after.update_replace ? { action: 'replace', because: ['value'] } : undefined,
  async create(context) {
    await delay(context, context.properties.constraint_prop_secs)
    return context.physicalName
  },
  async completeCreate(context) {
    await work(context, 'create')
    failIfAsked(context)
  },
  async update(context, { changed }) {
    await delay(context, context.properties.constraint_prop_secs)
    if (changed.has('value')) await work(context, 'update')
    failIfAsked(context)
  },
  delete: (context) => work(context, 'delete'),
  read: () => Promise.resolve(new Map()),
  async attribute(context, name) {
    await delay(context, context.properties.attr_wait_secs)
    return name === 'output' ? (context.terms.get('value') ?? null) : null
  },
})
