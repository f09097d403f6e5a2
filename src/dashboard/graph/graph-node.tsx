import type { VNode } from 'preact'
import { Link } from 'wouter-preact'
import type { ChangeView } from '../../cli/dashboard/session/plan-view.ts'
import type { ResourceNode } from '../../cli/dashboard/tasks/stack.ts'
import { nameOf } from '../../engine/model/path.ts'
import { urlWith } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { toneOfAction } from '../parts/plan.tsx'
import { inWords, toneOf } from '../parts/status.tsx'
import type { Box } from './layout.ts'
import type { Inside } from './tree.ts'

interface NodeProps {
  readonly box: Box
  readonly resource: ResourceNode
  readonly members: readonly ResourceNode[] | undefined
  readonly change: ChangeView | undefined
  /** What a folded stack would otherwise hide. */
  readonly inside: Inside | undefined
  readonly isCause: boolean
  readonly isSelected: boolean
  readonly onFold: () => void
}

function Flag({ resource, change, isCause, inside }: NodeProps): VNode | null {
  if (isCause) return <span class="tag flag failed solid">Root cause</span>
  if (change?.losesData) return <span class="tag flag failed solid">{change.action}: data loss</span>
  if (inside?.has('loss')) return <span class="tag flag failed solid">Data loss inside</span>
  if (change) return <span class={`tag flag ${toneOfAction(change.action)}`}>{change.action}</span>
  if (inside?.has('change')) return <span class="tag flag waiting">Changes inside</span>
  return resource.drift || inside?.has('drift') ? <span class="tag flag waiting">Drift</span> : null
}

export function GraphNode(props: NodeProps): VNode {
  const { box, resource, members, inside, isSelected, onFold } = props
  const { path, type, status } = resource
  const tone = (['failed', 'working'] as const).find((each) => inside?.has(each)) ?? toneOf(status)
  const shortType = type.replace(/^OS::/, '')
  const kind = box.open ? 'frame' : members ? 'folded' : ''
  const done = members?.filter((member) => toneOf(member.status) === 'ok').length
  const count = toneOf(status) === 'working' ? `${done}/${members?.length}` : members?.length
  return (
    <div
      class={`node ${tone} ${kind} ${isSelected ? 'selected' : ''}`}
      style={{ left: box.x, top: box.y, width: box.width, height: box.height }}
    >
      <Link
        href={urlWith('resource', path)}
        title={`${path}\n${type}\n${inWords(status)}`}
        aria-label={`${path} ${shortType}, ${inWords(status)}`}
        draggable={false}
      >
        <Icon name={tone} />
        <b class="clip">{nameOf(path)}</b> <small class="clip">{shortType}</small>
      </Link>
      {members && (
        <button
          class="plain"
          aria-expanded={box.open}
          aria-label={`Members of ${path}: ${count}`}
          title={box.open ? 'Fold' : 'Unfold'}
          onClick={onFold}
        >
          {count}
          <Icon name={box.open ? 'down' : 'right'} />
        </button>
      )}
      <Flag {...props} />
    </div>
  )
}
