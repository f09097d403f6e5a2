export interface SecretManifest {
  readonly apiVersion: 'v1'
  readonly kind: 'Secret'
  readonly metadata: { readonly name: string; readonly namespace: string | undefined }
  readonly stringData: Readonly<Record<string, string>>
}

export function secretFor(
  name: string,
  namespace: string | undefined,
  keys: Iterable<readonly [string, string]>,
): SecretManifest {
  return { apiVersion: 'v1', kind: 'Secret', metadata: { name, namespace }, stringData: Object.fromEntries(keys) }
}
