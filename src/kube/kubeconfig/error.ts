/** The kubeconfig cannot be used, or its credentials cannot be had. The message never quotes a credential. */
export class KubeconfigError extends Error {
  override readonly name = 'KubeconfigError'
}
