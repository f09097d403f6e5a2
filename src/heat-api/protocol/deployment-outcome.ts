import type { Row } from './query.ts'

const STANDARD_OUTPUTS = ['deploy_stdout', 'deploy_stderr', 'deploy_status_code']

export interface DeploymentOutcome {
  readonly status: string
  readonly status_reason: string
  readonly output_values: Row
}

const shown = (value: unknown): string => (typeof value === 'string' ? value : JSON.stringify(value))

/** How a deployment ends once its agent has reported these fields. `declared` are the outputs of its config. */
export function deploymentOutcome(fields: Row, declared: readonly Row[]): DeploymentOutcome {
  const reported = declared.filter(({ name }) => Object.hasOwn(fields, shown(name)))
  const code = shown(fields.deploy_status_code || 0)
  const errors = [
    ...(code === '0' ? [] : [`deploy_status_code : Deployment exited with non-zero status code: ${code}`]),
    ...reported
      .filter((output) => output.error_output)
      .map(({ name }) => `${shown(name)} : ${shown(fields[shown(name)])}`),
  ]
  const names = [...reported.map(({ name }) => shown(name)), ...STANDARD_OUTPUTS]
  return {
    status: errors.length > 0 ? 'FAILED' : 'COMPLETE',
    status_reason: errors.join(', ').slice(0, 4096) || 'Outputs received',
    output_values: Object.fromEntries(names.map((name) => [name, fields[name] ?? null])),
  }
}
