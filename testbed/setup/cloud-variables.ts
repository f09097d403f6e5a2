import { inject } from 'vitest'

declare module 'vitest' {
  interface ProvidedContext {
    cloud: { readonly kind: 'simulator' | 'lab'; readonly cloudsFile: string }
  }
}

// Set in each worker, because projects that run side by side have different clouds.
const { kind, cloudsFile } = inject('cloud')
process.env.HEATSTACK_TEST_CLOUD_KIND = kind
process.env.HEATSTACK_TEST_CLOUDS = cloudsFile
