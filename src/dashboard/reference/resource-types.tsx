import type { VNode } from 'preact'
import { useEffect } from 'preact/hooks'
import { Link } from 'wouter-preact'
import { type OutputOf, useTask } from '../data/tasks.ts'
import { counted, matcher } from '../data/text.ts'
import { useParameter, useTitle } from '../data/urls.ts'
import { CopyButton } from '../parts/copy.tsx'
import { Search } from '../parts/search.tsx'
import { Empty, Loaded } from '../parts/states.tsx'

type Properties = OutputOf<'resourceType'>['properties']

const ON_CHANGE = {
  update: <span class="tag ok">Updatable</span>,
  replace: <span class="tag waiting">A change replaces it</span>,
  refuse: <span class="tag failed">Cannot change</span>,
}

function PropertyList({ properties, nested }: { readonly properties: Properties; readonly nested?: boolean }): VNode {
  return (
    <ul class="entries">
      {Object.entries(properties).map(
        ([
          name,
          { type, required, deprecated, unsupported, description, constraints, schema, onChange, default: preset },
        ]) => (
          <li key={name}>
            <div class="links">
              <code>
                <b>{name}</b>
              </code>
              <span class="muted">{type}</span>
              {required && <span class="tag working">Required</span>}
              {deprecated && <span class="tag idle">Deprecated</span>}
              <span class="grow" />
              {!nested && ON_CHANGE[onChange]}
            </div>
            <p>
              {description} {unsupported !== undefined && <span class="cost">Not supported: {unsupported}</span>}
            </p>
            {(preset !== undefined || constraints.length > 0) && (
              <p class="muted">
                {[...(preset === undefined ? [] : [`default ${JSON.stringify(preset)}`]), ...constraints].join(' · ')}
              </p>
            )}
            {schema && (
              <details>
                <summary>{counted(Object.keys(schema).length, 'key')}</summary>
                <PropertyList properties={schema} nested />
              </details>
            )}
          </li>
        ),
      )}
    </ul>
  )
}

function Type({ name }: { readonly name: string }): VNode {
  useEffect(() => void document.querySelector('.index [aria-current]')?.scrollIntoView({ block: 'nearest' }), [name])
  return (
    <Loaded query={useTask('resourceType', { name })}>
      {({ description, properties, attributes, holdsData, judgesUpdates, snippet }) => (
        <article class="card">
          <h2 class="title">
            {name} {holdsData && <span class="tag failed">Holds data</span>}
          </h2>
          <p>{description}</p>
          <div class="line">
            <details class="grow">
              <summary>A snippet for a template</summary>
              <div class="snippet">
                <pre>{snippet}</pre>
              </div>
            </details>
            <CopyButton text={snippet} what="the snippet" />
          </div>
          <h3>Properties</h3>
          {judgesUpdates && (
            <p class="muted">
              Depending on the values, a change of an updatable property may do more than update it in place. The plan
              tells.
            </p>
          )}
          {Object.keys(properties).length > 0 ? (
            <PropertyList properties={properties} />
          ) : (
            <p class="muted">It has none.</p>
          )}
          <h3>Attributes</h3>
          {Object.keys(attributes).length === 0 && <p class="muted">It has none of its own.</p>}
          <ul class="entries">
            {Object.entries(attributes).map(([key, text]) => (
              <li key={key}>
                <code>
                  <b>{key}</b>
                </code>
                <p>{text}</p>
              </li>
            ))}
          </ul>
        </article>
      )}
    </Loaded>
  )
}

export function ResourceTypes({ type }: { readonly type?: string }): VNode {
  const [search] = useParameter('q')
  const matches = matcher(search)
  const chosen = type?.replaceAll(/%3A/gi, ':')
  useTitle(chosen ?? 'Resource types')
  return (
    <div class="page">
      <div class="heading">
        <h1>Resource types</h1>
        <Search label="Search types, properties and attributes" />
      </div>
      <Loaded query={useTask('resourceTypes', {})}>
        {(types) => {
          const found = types
            .filter(({ name, summary, keywords }) => matches(name, summary, keywords))
            .toSorted((a, b) => Number(matches(b.name)) - Number(matches(a.name)))
          const shown = chosen ?? found[0]?.name
          return (
            <div class="master">
              {found.length > 0 && (
                <nav class="card index" aria-label={counted(found.length, 'type')}>
                  {found.map(({ name, summary }) => (
                    <Link
                      key={name}
                      href={`/resource-types/${name}${location.search}`}
                      class="clip"
                      title={`${name}\n${summary}`}
                      aria-current={name === shown ? 'page' : undefined}
                    >
                      {name}
                    </Link>
                  ))}
                </nav>
              )}
              <div class="column" key={shown}>
                {found.length > 0 && shown ? <Type name={shown} /> : <Empty title="No type matches" />}
              </div>
            </div>
          )
        }}
      </Loaded>
    </div>
  )
}
