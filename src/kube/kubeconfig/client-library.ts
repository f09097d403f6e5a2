// All that is taken from the Kubernetes client. The build bundles this file, and so leaves out the generated API
// classes, which take 50 MiB and a second to load.
export { KubeConfig } from '@kubernetes/client-node'
