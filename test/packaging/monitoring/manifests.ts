import { readFileSync } from 'node:fs'
import { load } from 'js-yaml'
import type { KubeObject } from '../../../testbed/cluster/kubernetes.ts'

export interface Rule {
  readonly alert: string
  readonly expr: string
}

export const RULE_FILE: { groups: { rules: Rule[] }[] } = (
  load(readFileSync('deploy/monitoring/prometheus-rule.yaml', 'utf8')) as KubeObject
).spec

export const ALERTS = RULE_FILE.groups.flatMap(({ rules }) => rules)

export const DASHBOARD_QUERIES: string[] = JSON.parse(readFileSync('deploy/monitoring/dashboard.json', 'utf8'))
  .panels.flatMap(({ targets }: KubeObject) => targets)
  .map(({ expr }: KubeObject) => expr.replaceAll('$__rate_interval', '5m'))
