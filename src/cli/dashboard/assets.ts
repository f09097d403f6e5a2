import { readdirSync, readFileSync } from 'node:fs'
import { extname } from 'node:path'

/** scripts/bundle.js builds src/dashboard into this folder, beside the plugin's own files. */
const FOLDER = new URL('dashboard/', import.meta.url)

const TYPES = new Map([
  ['.js', 'text/javascript'],
  ['.css', 'text/css'],
  ['.svg', 'image/svg+xml'],
])

export function readAssets(): Map<string, { readonly type: string; readonly bytes: Buffer }> {
  return new Map(
    readdirSync(FOLDER).map((name) => {
      const type = `${TYPES.get(extname(name)) ?? 'text/plain'}; charset=utf-8`
      return [name, { type, bytes: readFileSync(new URL(name, FOLDER)) }]
    }),
  )
}

/** The document of every page. Nothing in it comes from the request or the cluster. */
export function pageHtml(token: string, styleNonce: string): string {
  const assets = `/${token}/assets`
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>HeatStack</title>
<link rel="icon" href="${assets}/icon.svg">
<link rel="stylesheet" href="${assets}/style.css" nonce="${styleNonce}">
<script type="module" src="${assets}/main.js"></script>
<body><noscript>The dashboard needs JavaScript.</noscript></body>
</html>
`
}
