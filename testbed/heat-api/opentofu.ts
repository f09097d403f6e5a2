import { condaEnvironment } from '../horizon/packages.ts'

export const [OPENTOFU_VERSION, PROVIDER_VERSION] = ['1.11.5', '1.31.0']

/** The prefix of an environment with `bin/tofu`, and conda-forge's OpenStack provider in `plugins`. */
export function openTofuEnvironment(): Promise<string> {
  return condaEnvironment(`opentofu=${OPENTOFU_VERSION}`, `terraform-provider-openstack=${PROVIDER_VERSION}`)
}
