import { createRequire } from 'node:module'
import { z } from 'zod'

/** This file and the bundles are equally deep in the package. */
export function packageVersion(): string {
  return z.object({ version: z.string() }).parse(createRequire(import.meta.url)('../../package.json')).version
}
