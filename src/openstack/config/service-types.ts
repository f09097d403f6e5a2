/** A service, with the catalog types under which the operator looks for it. */
export interface ServiceTypes {
  readonly name: string
  readonly types: readonly string[]
}

/** The official types and their aliases, from OpenStack's service-types-authority. */
const ALIASES: readonly (readonly string[])[] = [
  ['block-storage', 'volumev3', 'volumev2', 'volume', 'block-store'],
  ['shared-file-system', 'sharev2', 'share'],
  ['alarm', 'alarming'],
  ['baremetal', 'bare-metal'],
  ['application-container', 'container'],
  ['container-infrastructure-management', 'container-infrastructure', 'container-infra'],
  ['message', 'messaging'],
  ['workflow', 'workflowv2'],
]

/** The given types, and then their other names. */
export function withAliases(types: readonly string[]): string[] {
  const others = ALIASES.filter((group) => group.some((type) => types.includes(type))).flat()
  return [...new Set([...types, ...others])]
}
