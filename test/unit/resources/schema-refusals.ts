/** By type and then by reason: what Heat 19 or the newest Heat allows, and the schema refuses on purpose. */
export const REFUSALS: Readonly<Record<string, Readonly<Record<string, readonly string[]>>>> = {
  'OS::Heat::Stack': {
    'A stack acts with one set of credentials, so another cloud needs a HeatStack of its own': [
      'context.ca_cert: any value',
      'context.credential_secret_id: any value',
      'context.insecure: any value',
    ],
  },
  'OS::Nova::Server': {
    "Heat's client sends it as return_reservation_id, a flag that makes Nova answer without the server": [
      'reservation_id: any value',
    ],
  },
  'OS::Trove::Cluster': {
    'Trove makes the port itself, and refuses a request that names one': ['instances.*.networks.*.port: any value'],
  },
  'OS::Trove::Instance': {
    'Trove makes the port itself, and refuses a request that names one': ['networks.*.port: any value'],
  },
}
