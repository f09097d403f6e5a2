import { type Operator, startOperator } from '../operator/operator.ts'
import { freePort } from '../process/process.ts'
import { type HeatApi, type HeatApiOptions, startHeatApi } from './heat-api.ts'

/** What replaces Heat: the API, and an operator that takes signals. */
export interface Installation {
  readonly api: HeatApi
  readonly operator: Operator
  /** For another replica of the API. */
  readonly apiOptions: HeatApiOptions
  stop(): Promise<void>
}

export async function startInstallation(
  options: HeatApiOptions & { readonly operatorArgs?: readonly string[] },
): Promise<Installation> {
  const { cluster, namespaces, args = [], operatorArgs = [] } = options
  const signals = `127.0.0.1:${await freePort()}`
  const signalUrl = `--signal-url=http://${signals}`
  const apiOptions = { ...options, args: [signalUrl, ...args] }
  const [api, operator] = await Promise.all([
    startHeatApi(apiOptions),
    startOperator({ cluster, namespaces, args: [`--signal-address=${signals}`, signalUrl, ...operatorArgs] }),
  ])
  return { api, operator, apiOptions, stop: async () => void (await Promise.all([api.stop(), operator.kill()])) }
}
