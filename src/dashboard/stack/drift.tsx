import type { VNode } from 'preact'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { sentence } from '../data/text.ts'
import { Paged } from '../parts/values.tsx'
import { ResourceLink } from './root-cause.tsx'

export function DriftList({ drift }: Pick<LiveView, 'drift'>): VNode {
  return (
    <Paged items={drift} size={100}>
      {(shown) => (
        <ul class="changes">
          {shown.map(({ path, kind, reason, properties, values }) => (
            <li key={path}>
              <div class="line">
                <span class={kind === 'Changed' ? 'tag waiting' : 'tag failed'}>{kind}</span>
                <ResourceLink path={path} />
              </div>
              {reason && <p>{sentence(reason)}</p>}
              {values?.map(({ property, wanted, actual }) => (
                <div class="property">
                  <code>{property}</code>
                  <pre class="diff">
                    <ins>template: {wanted}</ins>
                    <del>{`cloud:    ${actual}`}</del>
                  </pre>
                </div>
              )) ?? <code>{properties?.join(', ')}</code>}
            </li>
          ))}
        </ul>
      )}
    </Paged>
  )
}
