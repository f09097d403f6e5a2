import { useEffect } from 'preact/hooks'

/** Asks before typed text is lost, whether by closing the tab, following a link or going back. */
export function useLeaveWarning(isChanged: boolean): void {
  useEffect(() => {
    if (!isChanged) return undefined
    const listening = new AbortController()
    const { signal } = listening
    const ask = (event: Event): void => {
      if (confirm('Leave this page, and lose your changes?')) return
      event.preventDefault()
      event.stopPropagation()
    }
    const onClick = (event: MouseEvent): void => {
      const isLink = event.target instanceof Element && event.target.closest('a[href^="/"]')
      if (isLink && !event.ctrlKey && !event.metaKey) ask(event)
    }
    const onNavigate = (event: NavigateEvent): void => {
      if (event.navigationType === 'traverse' && event.cancelable && !event.hashChange) ask(event)
    }
    addEventListener('beforeunload', (event) => event.preventDefault(), { signal })
    addEventListener('click', onClick, { signal, capture: true })
    // Older browsers have no way to stop the Back button.
    globalThis.navigation?.addEventListener('navigate', onNavigate, { signal })
    return () => listening.abort()
  }, [isChanged])
}
