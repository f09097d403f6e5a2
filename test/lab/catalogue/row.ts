import { randomBytes } from 'node:crypto'
import { readdirSync } from 'node:fs'
import type { Cloud } from '../../../src/resources/cloud/cloud.ts'
import type { Harness } from '../../../testbed/engine/engine.ts'

type Data = Record<string, unknown>
/** A template's `resources` section. */
export type Resources = Record<string, Data>
/** Values or matchers by attribute. A function gets the physical ids of the row's stack and of its base. */
export type Expected = Data | ((ids: Record<string, string>) => Data)

/** One type's way through the suite. The resource under test is called `subject`. */
export interface Row {
  readonly type: string
  /** Tells several rows of one type apart. */
  readonly title?: string
  /** By default, `demo`. */
  readonly cloud?: 'demo' | 'admin'
  /** One stack for all the rows that name this same object. `{get_param: x}` is the physical id of its resource x. */
  readonly base?: Resources
  /** Starts a stand-in for a service that the lab lacks, once for all the rows that name it. Gives the way to end it. */
  readonly standIn?: () => Promise<() => Promise<void>>
  /** Other resources of the row's own stack. */
  readonly around?: Resources
  readonly dependsOn?: readonly string[]
  readonly files?: Record<string, string>
  readonly properties: Data
  /** Properties to change in place. Undefined removes one. */
  readonly update?: Data
  /** Properties to change on top of `update`, which replace the resource. */
  readonly replace?: Data
  /** By attribute: the path to read it with, for one that is an error without. */
  readonly paths?: Record<string, readonly string[]>
  readonly attributes?: Expected
  /** The attributes after `update`. */
  readonly updated?: Expected
  /** Runs beside each create and update, for a type that waits for a signal. */
  meanwhile?(stack: Harness<Cloud>): Promise<void>
  /** Asks the cloud for what no attribute shows. */
  check?(
    cloud: Cloud,
    ids: Record<string, string>,
    stage: 'created' | 'updated' | 'replaced' | 'deleted',
  ): Promise<void>
  /** Steps that cannot apply, with the reason. `gone` is for an object that outlives its resource, such as a quota. */
  readonly without?: Partial<Record<'update' | 'replace' | 'adoption' | 'gone', string>>
}

const RUN = randomBytes(3).toString('hex')

/** A name that no other run uses. */
export function unique(name: string): string {
  return `${name}-${RUN}`
}

export async function allRows(): Promise<Row[]> {
  const folder = new URL('rows/', import.meta.url)
  const files = await Promise.all(
    readdirSync(folder).map((file) => import(new URL(file, folder).href) as Promise<{ rows: Row[] }>),
  )
  return files.flatMap(({ rows }) => rows)
}
