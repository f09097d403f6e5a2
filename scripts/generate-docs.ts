import { mkdirSync, rmSync, writeFileSync } from 'node:fs'
import { resourcePages } from './docs/pages.ts'

const FOLDER = new URL('../docs/resources/', import.meta.url)

const pages = resourcePages()
rmSync(FOLDER, { recursive: true, force: true })
mkdirSync(FOLDER)
for (const [name, text] of pages) writeFileSync(new URL(name, FOLDER), text)
