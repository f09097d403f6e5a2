import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import { type OutputOf, useTask } from '../data/tasks.ts'
import { matcher } from '../data/text.ts'
import { useParameter, useTitle } from '../data/urls.ts'
import { Snippet } from '../parts/copy.tsx'
import { Search } from '../parts/search.tsx'
import { Empty, Loaded } from '../parts/states.tsx'

function Version({ version }: { readonly version: OutputOf<'templateVersions'>[number] }): VNode {
  const { key, date, alias, functions, removed } = version
  return (
    <article class="card">
      <h2 class="title">
        {date} {alias && <span class="tag idle">{alias}</span>}
      </h2>
      <Snippet text={`${key}: '${date}'`} what="the first line" />
      {removed.length > 0 && <p>This version no longer has {removed.join(', ')}.</p>}
      <h3>Functions</h3>
      <ul class="entries">
        {functions.map(({ name, description, isNew, inValues, inConditions }) => (
          <li key={name}>
            <div class="links">
              <code>
                <b>{name}</b>
              </code>
              {isNew && <span class="tag ok">New in this version</span>}
              {inConditions && <span class="tag idle">{inValues ? 'Also in conditions' : 'Only in conditions'}</span>}
            </div>
            <p>{description ?? 'A function of CloudFormation.'}</p>
          </li>
        ))}
      </ul>
    </article>
  )
}

export function TemplateVersions({ version: chosen }: { readonly version?: string }): VNode {
  const matches = matcher(useParameter('q')[0])
  useTitle(chosen ?? 'Template versions')
  return (
    <div class="page">
      <div class="heading">
        <h1>Template versions</h1>
        <Search label="Search versions and functions" />
      </div>
      <Loaded query={useTask('templateVersions', {})}>
        {(versions) => {
          const found = versions
            .map((each) => ({
              ...each,
              functions: each.functions.filter(({ name, description }) =>
                matches(name, description, each.key, each.date, each.alias),
              ),
            }))
            .filter(({ functions }) => functions.length > 0)
          const shown = found.find(({ date }) => date === chosen) ?? found[0]
          if (!shown) return <Empty title="No version matches" />
          return (
            <div class="master">
              <nav class="card index" aria-label="Versions">
                {found.map(({ date, alias, format }) => (
                  <Link
                    key={date}
                    href={`/template-versions/${date}${location.search}`}
                    aria-current={date === shown.date ? 'page' : undefined}
                  >
                    {date} <small class="muted">{format === 'cfn' ? 'CloudFormation' : alias}</small>
                  </Link>
                ))}
              </nav>
              <div class="column">
                <Version version={shown} />
              </div>
            </div>
          )
        }}
      </Loaded>
    </div>
  )
}
