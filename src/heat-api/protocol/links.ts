export interface Link {
  readonly rel: string
  readonly href: string
}

/** What a stack's URL is made of. */
export interface StackIdentity {
  readonly projectId: string
  readonly name: string
  readonly id: string
}

/** `base` is the API's own URL, without a version. */
export function stackUrl(base: string, { projectId, name, id }: StackIdentity): string {
  return `${base}/v1/${encodeURIComponent(projectId)}/stacks/${encodeURIComponent(name)}/${id}`
}

export function resourceUrl(stack: string, resource: string): string {
  return `${stack}/resources/${encodeURIComponent(resource)}`
}

export function link(rel: string, href: string): Link {
  return { rel, href }
}
