export type Vendor =
  | {
      readonly authURL?: string
      /** The first is the default. */
      readonly regions: readonly string[]
      /** Users and projects are in the domain that is named `Default`. */
      readonly defaultDomain?: true
    }
  /** The vendor publishes its profile at this site. */
  | { readonly site: string }
  | { readonly refusal: string }

const SHUT_DOWN = { refusal: 'that cloud has shut down' }
const ONLY_V2 = { refusal: "that cloud has only Keystone's API v2, which is not supported" }

/** The addresses and regions are those of openstacksdk's vendor profiles (OpenStack project, Apache License 2.0). */
export const VENDORS: ReadonlyMap<string, Vendor> = new Map<string, Vendor>([
  ['auro', { authURL: 'https://api.van2.auro.io:5000', regions: ['RegionOne'], defaultDomain: true }],
  ['betacloud', SHUT_DOWN],
  ['binero', { authURL: 'https://auth.binero.cloud:5000', regions: ['europe-se-1'] }],
  ['bluebox', { regions: ['RegionOne'] }],
  ['catalyst', { authURL: 'https://api.cloud.catalyst.net.nz:5000', regions: ['nz-por-1', 'nz_wlg_2'] }],
  [
    'citycloud',
    { authURL: 'https://{region_name}.citycloud.com:5000', regions: ['Buf1', 'Fra1', 'Sto2', 'Kna1', 'dx1', 'tky1'] },
  ],
  ['conoha', ONLY_V2],
  ['dreamcompute', { authURL: 'https://iad2.dream.io:5000', regions: ['RegionOne'] }],
  ['elastx', { authURL: 'https://ops.elastx.cloud:5000', regions: ['se-sto'] }],
  ['entercloudsuite', { authURL: 'https://api.entercloudsuite.com', regions: ['it-mil1', 'nl-ams1', 'de-fra1'] }],
  ['fuga', { authURL: 'https://identity.api.fuga.io:5000', regions: ['cystack'], defaultDomain: true }],
  ['ibmcloud', SHUT_DOWN],
  ['internap', SHUT_DOWN],
  ['limestonenetworks', { authURL: 'https://auth.cloud.lstn.net:5000', regions: ['us-dfw-1', 'us-slc'] }],
  ['otc', { authURL: 'https://iam.{region_name}.otc.t-systems.com', regions: ['eu-de', 'eu-nl'] }],
  ['otc-swiss', { authURL: 'https://iam-pub.eu-ch2.sc.otc.t-systems.com', regions: ['eu-ch2'] }],
  ['ovh', { site: 'https://ovhcloud.com' }],
  [
    'ovh-us',
    {
      authURL: 'https://auth.cloud.ovh.us',
      regions: ['US-EAST-VA-1', 'US-WEST-OR-1', 'US-EAST-VA', 'US-WEST-OR'],
      defaultDomain: true,
    },
  ],
  ['rackspace', ONLY_V2],
  ['switchcloud', { authURL: 'https://identity.compute.cloud.switch.ch', regions: ['zhw', 'zhc'] }],
  ['switchengines', { authURL: 'https://keystone.cloud.switch.ch:5000', regions: ['LS', 'ZH'] }],
  ['ultimum', SHUT_DOWN],
  ['unitedstack', SHUT_DOWN],
  ['vexxhost', { site: 'https://vexxhost.com' }],
  ['zetta', { authURL: 'https://identity.api.zetta.io', regions: ['no-osl1'] }],
])
