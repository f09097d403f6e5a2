import { writeFileSync } from 'node:fs'
import { argoCdPatch } from './argocd-patch.ts'

writeFileSync(new URL('../argocd/argocd-cm.yaml', import.meta.url), argoCdPatch())
