import type { Schema } from './schema.ts'

/** What a type says if its objects have little or no room for a marker. */
declare module './resource-type.ts' {
  interface ObjectType<C = unknown, S extends Schema = Schema> {
    /** How many scaling groups may be around it, if its marker's field takes fewer than 255 characters. */
    readonly maxScalingDepth?: number
    /** Where the request has no room for the key: new objects that may be a late request's, or someone else's. They are only reported. */
    findLookalikes?(context: ResourceContext<C, S>): Promise<readonly string[]>
  }
}

/** Each scaling group around an object adds 17 characters to its marker, and most fields take 255. */
export const MAX_SCALING_DEPTH = 9
