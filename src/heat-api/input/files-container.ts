import { z } from 'zod'
import type { Api } from '../../resources/cloud/cloud.ts'
import { objectPath } from '../../resources/swift/object-path.ts'
import { ApiError } from '../protocol/errors.ts'

const MOST_FILES = 1000
const listingSchema = z.array(z.object({ name: z.string(), bytes: z.number() }))

/** The name and text of each object in a request's `files_container`. Throws ApiError or Failure. */
export async function readContainerFiles(swift: Api, container: string, maxBytes: number): Promise<[string, string][]> {
  const list = async (marker?: string): Promise<z.infer<typeof listingSchema>> => {
    const { items } = await swift.get([container], { query: { format: 'json', limit: MOST_FILES, marker } })
    return listingSchema.parse(items ?? [])
  }
  const objects = await list()
  // Ceph's gateway may list no more than 1,000 at once, whatever the limit.
  const hasMore = objects.length >= MOST_FILES && (await list(objects.at(-1)?.name)).length > 0
  if (hasMore || objects.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes) {
    const message = `A files_container may have up to ${MOST_FILES} objects and ${maxBytes} bytes.`
    throw new ApiError(413, 'RequestLimitExceeded', message)
  }
  return Promise.all(
    objects.map(async ({ name }): Promise<[string, string]> => [
      name,
      (await swift.raw('GET', objectPath(container, name))).text,
    ]),
  )
}
