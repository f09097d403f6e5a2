import { render } from 'preact'
import { Router } from 'wouter-preact'
import { App } from './app.tsx'
import { followStacks } from './data/feed.ts'
import { BASE } from './data/urls.ts'

followStacks()
render(
  <Router base={BASE}>
    <App />
  </Router>,
  document.body,
)
