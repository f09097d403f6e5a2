import type { JSX, VNode } from 'preact'
import { useLayoutEffect, useMemo, useRef, useState } from 'preact/hooks'
import type { LiveView } from '../../cli/dashboard/tasks/stack.ts'
import { useParameter } from '../data/urls.ts'
import { Icon } from '../parts/icon.tsx'
import { lossesIn } from '../parts/plan.tsx'
import { type Rectangle, useViewport } from '../parts/viewport.ts'
import { GraphNode } from './graph-node.tsx'
import { curveOf, type Edge, layOut } from './layout.ts'
import { ancestorsOf, findingsInside, treeOf } from './tree.ts'

const MARGIN = 24
const ZOOM = { least: 0.3, readable: 0.7, most: 1.5, step: 1.25 }
/** A stack with no more resources than this starts unfolded. */
const SMALL_STACK = 12
/** A larger graph draws only what is near the view. */
const ALWAYS_DRAWN = 300
const MOST_EDGES = 1500

function overlaps(a: Rectangle, b: Rectangle): boolean {
  return a.x <= b.x + b.width && b.x <= a.x + a.width && a.y <= b.y + b.height && b.y <= a.y + a.height
}

function drag(event: JSX.TargetedPointerEvent<HTMLElement>): void {
  if (event.buttons === 1 && event.pointerType === 'mouse')
    event.currentTarget.scrollBy(-event.movementX, -event.movementY)
}

export function Graph({ view }: { readonly view: LiveView }): VNode {
  const { resources, diagnosis, plan, hooks } = view
  const [selected] = useParameter('resource')
  const scroller = useRef<HTMLDivElement>(null)
  const viewport = useViewport(scroller)
  const [folding, setFolding] = useState<{ all?: boolean; each: ReadonlyMap<string, boolean> }>({ each: new Map() })
  const [chosenZoom, setZoom] = useState<number>()

  const tree = useMemo(() => treeOf(resources), [resources])
  const byPath = useMemo(() => new Map(resources.map((resource) => [resource.path, resource])), [resources])
  const changes = useMemo(() => new Map(plan?.changes.toReversed().map((change) => [change.path, change])), [plan])
  const inside = useMemo(() => findingsInside(resources, plan?.changes ?? []), [resources, plan])
  const notable = [
    selected,
    diagnosis.cause?.path,
    ...[...(plan ? lossesIn(plan) : []), ...hooks].slice(0, 3).map(({ path }) => path),
  ].filter((path) => path !== undefined && path !== '') as string[]
  const revealed = new Set(notable.flatMap(ancestorsOf))
  const isOpen = (path: string): boolean =>
    folding.each.get(path) ?? folding.all ?? (revealed.has(path) || resources.length <= SMALL_STACK)
  // A change of status alone moves nothing.
  const shape = useMemo(() => JSON.stringify(resources.map(({ path, requires }) => [path, requires])), [resources])
  const layout = useMemo(() => layOut(tree, isOpen), [shape, folding, JSON.stringify([...revealed])])

  const [width, height] = [layout.width + 2 * MARGIN, layout.height + 2 * MARGIN]
  const fitting = Math.min(1, viewport.width / width, viewport.height / height)
  const zoom =
    chosenZoom ?? (fitting >= ZOOM.readable ? fitting : Math.max(ZOOM.readable, Math.min(0.9, viewport.width / width)))
  const zoomTo = (wanted: number): void => setZoom(Math.max(ZOOM.least, Math.min(ZOOM.most, wanted)))

  const [focus] = notable
  useLayoutEffect(() => {
    const box = layout.boxes.find(({ path }) => path === focus)
    if (!box || viewport.width === 0) return
    const [x, y, across] = [(box.x + MARGIN) * zoom, (box.y + MARGIN) * zoom, box.width * zoom]
    const isInView = [x, x + across].every((side) =>
      overlaps({ x: side, y: y + MARGIN, width: 0, height: 0 }, viewport),
    )
    if (!isInView) scroller.current?.scrollTo(x - Math.max(0, viewport.width - across) / 2, y - viewport.height / 2)
  }, [focus, viewport.width === 0])

  const near = {
    x: viewport.x / zoom - 300,
    y: viewport.y / zoom - 300,
    width: viewport.width / zoom + 600,
    height: viewport.height / zoom + 600,
  }
  const boxes = layout.boxes.length <= ALWAYS_DRAWN ? layout.boxes : layout.boxes.filter((box) => overlaps(box, near))
  const drawn = new Set(boxes.map(({ path }) => path))
  const isSelected = ({ from, to }: Edge): boolean => from === selected || to === selected
  const edges = layout.edges.filter(({ from, to }) => drawn.has(from) || drawn.has(to)).slice(0, MOST_EDGES)

  return (
    <section class="card graph" aria-label="Dependency graph">
      <div class="bar">
        <h2>Graph</h2>
        <span class="grow" />
        {tree.size > 1 && (
          <>
            <button class="plain" onClick={() => setFolding({ all: true, each: new Map() })}>
              Unfold all
            </button>
            <button class="plain" onClick={() => setFolding({ all: false, each: new Map() })}>
              Fold all
            </button>
          </>
        )}
        <button class="plain" aria-label="Zoom out" onClick={() => zoomTo(zoom / ZOOM.step)}>
          <Icon name="minus" />
        </button>
        <button class="plain" aria-label="Zoom in" onClick={() => zoomTo(zoom * ZOOM.step)}>
          <Icon name="plus" />
        </button>
        <button class="plain" onClick={() => zoomTo(fitting)}>
          Fit
        </button>
      </div>
      <div
        class="canvas"
        ref={scroller}
        tabIndex={0}
        role="group"
        aria-label="Resources, each below those that it needs"
        onPointerMove={drag}
      >
        {resources.length === 0 && <p class="loading">The stack has no resources.</p>}
        <div class="extent" style={{ width: Math.floor(width * zoom), height: Math.floor(height * zoom) }}>
          <div class="drawing" style={{ transform: `scale(${zoom}) translate(${MARGIN}px, ${MARGIN}px)` }}>
            {boxes.map((box) => {
              const resource = byPath.get(box.path)
              return (
                resource && (
                  <GraphNode
                    key={box.path}
                    box={box}
                    resource={resource}
                    members={tree.get(box.path)}
                    change={changes.get(box.path)}
                    inside={box.open ? undefined : inside.get(box.path)}
                    isCause={box.path === diagnosis.cause?.path}
                    isSelected={box.path === selected}
                    onFold={() => setFolding({ ...folding, each: new Map(folding.each).set(box.path, !box.open) })}
                  />
                )
              )
            })}
            <svg width="1" height="1" aria-hidden="true">
              <marker
                id="arrow"
                viewBox="0 0 8 8"
                refX="8"
                refY="4"
                markerWidth="7"
                markerHeight="7"
                markerUnits="userSpaceOnUse"
                orient="auto"
              >
                <path d="M0 0 8 4 0 8z" />
              </marker>
              {edges.map((edge) => (
                <path
                  key={`${edge.from} ${edge.to}`}
                  class={isSelected(edge) ? 'edge selected' : 'edge'}
                  d={curveOf(edge)}
                  marker-end="url(#arrow)"
                />
              ))}
            </svg>
          </div>
        </div>
      </div>
    </section>
  )
}
