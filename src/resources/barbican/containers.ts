import type { ResourceType } from '../../engine/resource/resource-type.ts'
import { listOf, type Property, record, type Schema, string } from '../../engine/resource/schema.ts'
import { fromPlain, type JsonObject, toPlain } from '../../hot/value/plain.ts'
import { objectsIn } from '../../openstack/http/fields.ts'
import type { Cloud } from '../cloud/cloud.ts'
import { objectType } from '../common/define.ts'
import { onlyCandidate } from '../common/recovery.ts'
import { satisfies } from '../rest/comparison.ts'
import { plainTerms, type HookContext } from '../common/hook-context.ts'
import { plainProperties } from '../rest/request-body.ts'
import { textOf } from '../common/response.ts'
import { templateView } from '../common/shown.ts'
import { requireUnusedContainer } from './consumers.ts'
import { findLookalikes, findNewByName, findByNamePattern, recordExistingByName } from './natural-key.ts'
import { deleteItem, fetchItem, healthOf, createItem, waitUntilActive, urlOf } from './client.ts'

function secretUrl(what: string): Property<string | undefined> {
  return string(`The URL of the secret with ${what}.`).custom('barbican.secret')
}

function entriesOf({ name: _, secrets, ...urls }: JsonObject): JsonObject[] {
  return [
    ...objectsIn(secrets).map(({ name, ref }) => ({ name, secret_ref: ref })),
    ...Object.entries(urls).map(([property, url]) => ({ name: property.replace(/_ref$/, ''), secret_ref: url })),
  ].filter(({ secret_ref }) => secret_ref)
}

function nameOf(context: HookContext): string {
  return textOf(plainTerms(context.terms).name) || context.physicalName
}

function isAlike(context: HookContext, type: string, item: JsonObject): boolean {
  const wanted = { type, secret_refs: entriesOf(plainTerms(context.terms)).map(byId) }
  return satisfies('container', wanted, { ...item, secret_refs: objectsIn(item.secret_refs).map(byId) })
}

function container(name: string, type: string, summary: string, contents: Schema): ResourceType<Cloud> {
  return objectType({
    name,
    summary: `${summary} Its id is its URL.`,
    holdsData: false,
    properties: { name: string('Defaults to a name made from the stack and the resource.'), ...contents },
    attributes: {
      status: 'Its status.',
      container_ref: 'Its URL.',
      secret_refs: 'The URLs of its secrets, by name.',
      consumers: { description: 'The services that have registered as using it.', live: true },
    },
    validate(properties) {
      const urls = entriesOf(plainProperties(properties)).map(({ secret_ref }) => secret_ref)
      return new Set(urls).size < urls.length ? [{ message: 'The same secret is given twice.' }] : []
    },

    prepare: (context) => recordExistingByName(context, 'container', nameOf(context)),
    create: (context) =>
      createItem(context, 'container', {
        type,
        name: nameOf(context),
        secret_refs: entriesOf(plainTerms(context.terms)),
      }),
    find: (context) => findNewByName(context, 'container', nameOf(context), (item) => isAlike(context, type, item)),
    findLookalikes: (context) =>
      findLookalikes(context, 'container', nameOf(context), (item) => isAlike(context, type, item)),
    async recover(context) {
      const found = await findByNamePattern(context, 'container', nameOf(context))
      const urls = found.filter((item) => isAlike(context, type, item)).map((item) => urlOf('container', item))
      return onlyCandidate(
        'container',
        urls.filter((url) => !context.peer(url)),
      )
    },
    completeCreate: (context) => waitUntilActive(context, 'container'),
    async delete(context) {
      const live = await fetchItem(context, 'container')
      if (!live) return
      requireUnusedContainer(context.id, live)
      await deleteItem(context, 'container')
    },

    read: async (context) => templateView(await fetchItem(context, 'container')),
    attribute(_, attribute, live) {
      const value = live.get(attribute) ?? null
      if (attribute !== 'secret_refs') return value
      return fromPlain(new Map(objectsIn(toPlain(value)).map((entry) => [entry.name, entry.secret_ref])))
    },
    check: async (context) => healthOf(await fetchItem(context, 'container')),
  })
}

/** Barbican answers with its own host in a secret's URL. */
function byId({ name, secret_ref }: JsonObject): JsonObject {
  return { name, id: textOf(secret_ref).split('/').at(-1) }
}

const privateKey = {
  private_key_ref: secretUrl('the private key'),
  private_key_passphrase_ref: secretUrl("the private key's passphrase"),
}

export const containerTypes = [
  container('OS::Barbican::GenericContainer', 'generic', 'A named set of secrets.', {
    secrets: listOf(
      'Its secrets.',
      record('A secret.', {
        name: string('Its name in the container.').required(),
        ref: secretUrl('the value').required(),
      }),
    ),
  }),
  container('OS::Barbican::CertificateContainer', 'certificate', 'A certificate with its key and its chain.', {
    certificate_ref: secretUrl('the certificate'),
    intermediates_ref: secretUrl('the intermediate certificates'),
    ...privateKey,
  }),
  container('OS::Barbican::RSAContainer', 'rsa', 'An RSA key pair.', {
    public_key_ref: secretUrl('the public key'),
    ...privateKey,
  }),
]
