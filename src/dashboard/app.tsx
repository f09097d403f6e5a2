import type { VNode } from 'preact'
import { useEffect, useErrorBoundary, useLayoutEffect, useRef, useState } from 'preact/hooks'
import { Link, Route, Switch, useLocation } from 'wouter-preact'
import { feed, isInterrupted } from './data/feed.ts'
import { useStore } from './data/store.ts'
import { BASE } from './data/urls.ts'
import { CreatePage, UpdatePage } from './edit/edit-page.tsx'
import { StackList } from './list/stack-list.tsx'
import { Icon } from './parts/icon.tsx'
import { Empty, Notice } from './parts/states.tsx'
import { Toasts } from './parts/toasts.tsx'
import { ResourceTypes } from './reference/resource-types.tsx'
import { TemplateVersions } from './reference/template-versions.tsx'
import { StackPage } from './stack/stack-page.tsx'

const SECTIONS = [
  ['/', 'Stacks', /^\/(stacks|create|$)/],
  ['/resource-types', 'Resource types', /^\/resource-types/],
  ['/template-versions', 'Template versions', /^\/template-versions/],
] as const

/** The system's choice holds until the button is pressed. */
function ThemeButton(): VNode {
  const [theme, setTheme] = useState(() => localStorage.getItem('theme'))
  useLayoutEffect(() => void (document.documentElement.style.colorScheme = theme ?? ''), [theme])
  const toggle = (): void => {
    const isDark = theme ? theme === 'dark' : matchMedia('(prefers-color-scheme: dark)').matches
    localStorage.setItem('theme', isDark ? 'light' : 'dark')
    setTheme(isDark ? 'light' : 'dark')
  }
  return (
    <button class="plain" aria-label="Switch between light and dark" title="Light or dark" onClick={toggle}>
      <Icon name="theme" />
    </button>
  )
}

function ConnectionNotice(): VNode | null {
  const current = useStore(feed)
  if (current.lost) {
    return (
      <Notice tone="failed" alert>
        <strong>Disconnected.</strong> This page is out of date, because <code>kubectl heat dashboard</code> has
        stopped. Run it again, and open the URL that it prints.
      </Notice>
    )
  }
  return isInterrupted(current) ? (
    <Notice tone="waiting" alert>
      <strong>Disconnected from the cluster.</strong> This page may be out of date, and is trying again:{' '}
      {current.state?.problem?.message}
    </Notice>
  ) : null
}

function Pages(): VNode {
  const [error] = useErrorBoundary((thrown: unknown) => console.error(thrown)) as [unknown, () => void]
  if (error instanceof Error)
    return (
      <Empty page title="This page has a fault">
        {error.message}
      </Empty>
    )
  return (
    <Switch>
      <Route path="/" component={StackList} />
      <Route path="/create" component={CreatePage} />
      <Route path="/stacks/:namespace/:name/update">
        {({ namespace, name }) => <UpdatePage namespace={namespace} name={name} />}
      </Route>
      <Route path="/stacks/:namespace/:name/:tab?">{(params) => <StackPage {...params} />}</Route>
      <Route path="/resource-types/:type?">{({ type }) => <ResourceTypes type={type} />}</Route>
      <Route path="/template-versions/:version?">{({ version }) => <TemplateVersions version={version} />}</Route>
      <Route>
        <Empty page title="There is no such page">
          <Link href="/">Go to the stacks</Link>
        </Empty>
      </Route>
    </Switch>
  )
}

export function App(): VNode {
  const [location] = useLocation()
  const { state } = useStore(feed)
  const main = useRef<HTMLElement>(null)
  const subject = /^\/stacks\/[^/]+\/[^/]+|^\/[^/]*/.exec(location)?.[0]
  const first = useRef(subject)
  useEffect(() => {
    // The link that had the focus has gone with its page.
    if (subject !== first.current && document.activeElement === document.body) main.current?.focus()
    first.current = undefined
  }, [subject])
  return (
    <>
      <header class="top">
        <a class="skip" href="#main">
          Skip to the content
        </a>
        <span class="brand">
          <img src={`${BASE}/assets/icon.svg`} alt="" width="22" height="22" />
          <span>HeatStack</span>
        </span>
        <nav aria-label="Sections">
          {SECTIONS.map(([href, label, pattern]) => (
            <Link href={href} aria-current={pattern.test(location) ? 'page' : undefined}>
              {label}
            </Link>
          ))}
        </nav>
        {state && (
          <span class="context" title="The kubeconfig context">
            <Icon name="cluster" />
            <span class="clip">{state.context}</span>
          </span>
        )}
        <ThemeButton />
      </header>
      <main id="main" tabIndex={-1} ref={main}>
        <ConnectionNotice />
        <Pages key={subject} />
      </main>
      <Toasts />
    </>
  )
}
